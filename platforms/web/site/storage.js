// The one saved game, in IndexedDB.

/** @typedef {{ tracks: Uint8Array, places: string }} Save */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {IDBTransactionMode} mode */
async function saves(mode) {
  if (!database) {
    const request = indexedDB.open("trodden");
    request.onupgradeneeded = () => request.result.createObjectStore("saves");
    database = answer(request);
  }
  return (await database).transaction("saves", mode).objectStore("saves");
}

/** @returns {Promise<Save | undefined>} */
export async function read() {
  return answer((await saves("readonly")).get(location.pathname));
}

/** @param {Save} save */
export async function write(save) {
  const store = await saves("readwrite");
  store.put(save, location.pathname);
  await new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error);
  });
}
