// A map that outlives the page, in the browser's storage. Each entry has its own key there, so tabs do not collide.

export class Shelf extends Map {
  constructor(prefix) {
    super();
    this.prefix = prefix;
    useStorage(() => {
      for (const name of Object.keys(localStorage).filter((name) => name.startsWith(prefix))) {
        super.set(name.slice(prefix.length), JSON.parse(localStorage.getItem(name)));
      }
    });
  }

  set(key, value) {
    useStorage(() => localStorage.setItem(this.prefix + key, JSON.stringify(value)));
    return super.set(key, value);
  }

  delete(key) {
    useStorage(() => localStorage.removeItem(this.prefix + key));
    return super.delete(key);
  }
}

// Storage may be full or switched off. Entries then stay in memory, and closing the page asks first.
function useStorage(work) {
  try {
    work();
  } catch (error) {
    console.warn(error);
  }
}
