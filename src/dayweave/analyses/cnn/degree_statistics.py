"""The baseline `degree_statistics`: a network on the CNN's degree sums, with no image."""

import torch
from torch import Tensor, nn

from dayweave.analyses.cnn.network import StandardizedNet
from dayweave.pictures.density import CHANNEL_COUNT

EDGE_LENGTH_CHANNEL = 9  # the only channel whose total depends on the layout
DEGREE_CHANNELS = [channel for channel in range(CHANNEL_COUNT) if channel != EDGE_LENGTH_CHANNEL]
HIDDEN_SIZE = 64


class DegreeStatisticsNet(StandardizedNet):
    """One perceptron for the exponents and one for the path metrics, with a linear skip connection.

    The sums determine the exponents, and shared layers would add the path metrics' noise to them.
    """

    def __init__(self) -> None:
        sum_count = len(DEGREE_CHANNELS)
        super().__init__(DEGREE_CHANNELS)
        self.heads = nn.ModuleList(
            nn.Sequential(
                nn.Linear(sum_count, HIDDEN_SIZE),
                nn.SiLU(),
                nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE),
                nn.SiLU(),
                nn.Linear(HIDDEN_SIZE, 2),
            )
            for _ in range(2)
        )
        self.direct = nn.Linear(sum_count, 4)
        nn.init.zeros_(self.direct.weight)

    def forward(self, totals: Tensor) -> Tensor:
        """Return the (batch, metrics) log-scale metrics for the (batch, channels) `totals`."""
        sums = self.whiten_totals(totals)
        standardized = torch.cat([head(sums) for head in self.heads], 1) + self.direct(sums)
        return self.target_mean + self.target_std * standardized
