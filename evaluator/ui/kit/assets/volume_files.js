// A volume's slabs of slices. Those around the open slice are fetched ahead, so that scrolling need not wait.

const SLAB = 8; // as on the server
const MOST_BYTES = 3e8;
const AT_ONCE = 2; // fetches ahead
const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
};

export class VolumeFiles {
  constructor(onLoad) {
    this.onLoad = onLoad;
    this.byUrl = new Map();
  }

  // { content } once loaded, { error } if the server cannot give it.
  fetched(url, read) {
    if (!this.byUrl.has(url)) {
      const file = { loading: new AbortController() };
      this.byUrl.set(url, file);
      fetch(url, { signal: file.loading.signal })
        .then(async (response) => {
          if (response.ok) file.content = await read(response);
          else file.error = await response.text();
        })
        .catch(() => (file.error = "The server did not answer."))
        .finally(() => this.onLoad(file));
    }
    return this.byUrl.get(url);
  }

  about(url, label = null) {
    return this.fetched(`${url}&about=1${label === null ? "" : `&label=${label}`}`, (response) => response.json());
  }

  slabUrl(url, plane, slice) {
    return `${url}&plane=${plane}&first=${slice - (slice % SLAB)}`;
  }

  slab(url, plane, slice) {
    const read = async (response) => new ARRAYS[response.headers.get("X-Type")](await response.arrayBuffer());
    return Object.assign(this.fetched(this.slabUrl(url, plane, slice), read), { isSlab: true });
  }

  // The nearest slabs that fit into the memory stay or are fetched, and all others go.
  fetchAround(urls, plane, slice, count) {
    const open = urls.map((url) => this.slab(url, plane, slice));
    if (!open.every((file) => file.content || file.error)) return;
    const bytes = open.reduce((sum, file) => sum + (file.content?.byteLength ?? 0), 1);
    const firsts = Array.from({ length: Math.ceil(count / SLAB) }, (_, index) => index * SLAB)
      .sort((a, b) => Math.abs(a + SLAB / 2 - slice) - Math.abs(b + SLAB / 2 - slice))
      .slice(0, Math.max(MOST_BYTES / bytes, 3));
    const wanted = firsts.flatMap((first) =>
      urls.filter((_, at) => open[at].content).map((url) => [url, plane, first]),
    );
    const kept = new Set(wanted.map((place) => this.slabUrl(...place)));
    this.drop((url, file) => file.isSlab && !open.includes(file) && !kept.has(url));
    const loading = [...this.byUrl.values()].filter((file) => file.isSlab && !(file.content || file.error)).length;
    const lacking = wanted.filter((place) => !this.byUrl.has(this.slabUrl(...place)));
    for (const place of lacking.slice(0, Math.max(AT_ONCE - loading, 0))) this.slab(...place);
  }

  drop(isOutdated) {
    for (const [url, file] of this.byUrl) {
      if (!isOutdated(url, file)) continue;
      file.loading.abort();
      this.byUrl.delete(url);
    }
  }

  // It is called for a new case, and no other case's files are worth keeping.
  keepOnly() {
    this.drop(() => true);
  }
}
