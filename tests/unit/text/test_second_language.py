import numpy as np
import pytest
from scipy.sparse import csr_array

from dayweave.text.languages import detect_languages, get_stop_words


@pytest.mark.parametrize(("spanish_count", "expected"), [(5, ["en"]), (60, ["en", "es"])])
def test_language_that_accounts_use_only_as_their_second_is_detected(spanish_count, expected):
    english = sorted(get_stop_words("en"))
    spanish = sorted(get_stop_words("es") - get_stop_words("en"))[:spanish_count]
    counts = csr_array(np.tile([20.0] * len(english) + [2.0] * len(spanish), (3, 1)))
    assert detect_languages(english + spanish, counts, [])[0] == expected
