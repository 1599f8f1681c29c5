// Loads the report's data scripts, each of which calls receiveData.
const MAX_CACHED_SCRIPTS = 40;

const dataRequests = new Map(); // promises by script name, the least recently used first
const receivedData = new Map();

class MissingFileError extends Error {}

function receiveData(name, value) {
  receivedData.set(name, value);
}

function requestScript(name) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const script = createElement("script", [], { src: `${name}.js` });
  script.onload = script.onerror = () => {
    script.remove();
    if (receivedData.has(name)) {
      resolve(receivedData.get(name));
      receivedData.delete(name);
    } else {
      dataRequests.delete(name);
      reject(new MissingFileError(`${name}.js is missing or damaged: keep the report's directory together.`));
    }
  };
  document.head.append(script);
  return promise;
}

// Return a promise of the value of the script `name`, which is its path without the suffix.
function loadData(name) {
  const request = dataRequests.get(name) ?? requestScript(name);
  dataRequests.delete(name);
  dataRequests.set(name, request);
  if (dataRequests.size > MAX_CACHED_SCRIPTS) dataRequests.delete(dataRequests.keys().next().value);
  return request;
}

// Return the message of a MissingFileError, and throw any other `error` again.
function getMissingFileMessage(error) {
  if (error instanceof MissingFileError) return error.message;
  throw error;
}

// The labels of everything that has a view. An entry's index is also that of its record.
class Catalog {
  constructor({ accounts, items }) {
    this.accounts = accounts;
    this.items = items;
    this.namesByNumber = new Map(accounts.numbers.map((number, index) => [number, accounts.labels[index]]));
  }

  static #request = null;

  static load() {
    Catalog.#request ??= loadData("data/search").then((data) => new Catalog(data));
    return Catalog.#request;
  }

  getAccountLabel(number) {
    return this.namesByNumber.get(number) ?? `account ${number}`;
  }

  // Return the record of the `kind` whose address has `value`, or null. Case does not matter.
  async loadRecord(kind, value, recordsPerShard) {
    const isAccount = kind === "account";
    const { labels, kinds } = isAccount ? this.accounts : this.items;
    const findIndex = (normalize) => {
      const expected = normalize(value);
      return labels.findIndex((label, index) =>
        (isAccount || kinds[index] === kind) && normalize(getAddressValue(kind, label)) === expected);
    };
    let index = findIndex((text) => text);
    if (index < 0) index = findIndex((text) => text.toLowerCase());
    if (index < 0) return null;
    const shardIndex = Math.floor(index / recordsPerShard);
    const shard = await loadData(`data/${isAccount ? "accounts" : "items"}-${shardIndex}`);
    return shard[index % recordsPerShard];
  }
}
