// The files of the viewer's image, and of those next to it, which are fetched ahead.

const MOST_PIXELS_AHEAD = 4e6; // Larger images would hold up the server, and fill the browser's memory.

const urlsOf = (image) => [image.photo, image.mask, ...image.methods.map((method) => method.url)].filter(Boolean);

export class Files {
  constructor(onLoad) {
    this.onLoad = onLoad;
    this.byUrl = new Map();
    this.read = null; // for masks and maps that are not arrays
  }

  // A file of `image`: { content } once loaded, { error } if the server cannot show it.
  get(url, image, areLabels) {
    if (!this.byUrl.has(url)) {
      const file = { loading: new AbortController() };
      this.byUrl.set(url, file);
      fetch(url, { signal: file.loading.signal })
        .then(async (response) => {
          if (!response.ok) file.error = await response.text();
          else if (url === image.photo) file.content = await createImageBitmap(await response.blob());
          else if (this.read) file.content = await this.read(response);
          else file.content = new (areLabels ? Int32Array : Uint8Array)(await response.arrayBuffer());
        })
        .catch(() => (file.error = "The server did not answer."))
        .finally(() => this.onLoad(image));
    }
    return this.byUrl.get(url);
  }

  // Only once those that are asked for have arrived.
  fetchAhead(images, areLabels) {
    if (![...this.byUrl.values()].every((file) => file.content || file.error)) return;
    for (const image of images.filter(({ width, height }) => width * height <= MOST_PIXELS_AHEAD)) {
      for (const url of urlsOf(image)) this.get(url, image, areLabels);
    }
  }

  // Those that failed are dropped too, to be tried again.
  keepOnly(images) {
    const wanted = new Set(images.flatMap(urlsOf));
    for (const [url, file] of this.byUrl) {
      if (wanted.has(url) && !file.error) continue;
      file.loading.abort();
      this.byUrl.delete(url);
    }
  }
}
