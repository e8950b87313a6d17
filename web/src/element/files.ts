/** A file as the user sees it: in the message box, with a message, and on a card. */

import { html, nothing, type PropertyValues } from "lit";
import type { Client } from "../client.js";
import type { Attachment } from "../protocol.js";
import type { Sending } from "../state.js";
import { ChildElement } from "./child-element.js";
import { icon } from "./icons.js";
import { revealed } from "./invisible.js";
import type { Strings } from "./strings.js";

const THUMBNAIL_PIXELS = 96;

export function renderFile(file: File | Attachment, client: Client, extra: unknown = nothing) {
  return html`<li class="file" part="file">
    <sayso-chat-thumbnail .file=${file} .client=${client}></sayso-chat-thumbnail>
    <span class="file-name"><bdi>${revealed(file.name)}</bdi><small><bdi>${sizeInWords(file.size)}</bdi></small></span>
    ${extra}
  </li>`;
}

export function renderFiles(files: readonly Attachment[], client: Client) {
  if (files.length === 0) return nothing;
  return html`<ul class="files">${files.map((file) => renderFile(file, client))}</ul>`;
}

export function renderUploads(
  { files = [], uploaded = 0 }: Sending,
  client: Client,
  strings: Strings,
) {
  if (files.length === 0) return nothing;
  const rows = files.map((file, place) => {
    const done = Math.min(Math.max(uploaded - bytesOf(files.slice(0, place)), 0), file.size);
    const label = strings.uploading(file.name);
    return renderFile(
      file,
      client,
      html`<progress max=${file.size} value=${done} aria-label=${label}></progress>`,
    );
  });
  return html`<ul class="files">${rows}</ul>`;
}

export function isUploading({ files = [], uploaded = 0 }: Sending): boolean {
  return uploaded < bytesOf(files);
}

function bytesOf(files: readonly File[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function sizeInWords(bytes: number): string {
  const [amount, unit] =
    bytes < 1e6 ? [Math.ceil(bytes / 1e3), "kilobyte"] : [bytes / 1e6, "megabyte"];
  return amount.toLocaleString(undefined, { style: "unit", unit, maximumFractionDigits: 1 });
}

/** It draws on a canvas, so a file never has a URL, and a page's security policy need allow none. */
export class SaysoThumbnail extends ChildElement {
  static override properties = { file: { attribute: false }, drawn: { state: true } };

  declare file: File | Attachment;
  declare drawn: File | Attachment | undefined;
  /** A stored file is fetched only once it scrolls into sight. */
  readonly #visibility = new IntersectionObserver((entries) => {
    if (entries.some(({ isIntersecting }) => isIntersecting)) this.#draw();
  });

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#visibility.disconnect();
  }

  protected override updated(changed: PropertyValues<this>): void {
    if (changed.has("file")) this.#visibility.observe(this);
  }

  protected override render() {
    const isDrawn = this.drawn === this.file;
    return html`<canvas width=${THUMBNAIL_PIXELS} height=${THUMBNAIL_PIXELS} aria-hidden="true"
      ?hidden=${!isDrawn}></canvas>${isDrawn ? nothing : icon("file")}`;
  }

  async #draw(): Promise<void> {
    this.#visibility.disconnect();
    const { file } = this;
    if (!(file instanceof File || file.media_type.startsWith("image/"))) return;
    const content = file instanceof File ? Promise.resolve(file) : this.client.readFile(file);
    // Whatever is no image, or cannot be had, keeps its icon.
    const image = await content.then((blob) => createImageBitmap(blob)).catch(() => null);
    const context = this.querySelector("canvas")?.getContext("2d");
    if (!image || !context || file !== this.file) return;
    const side = Math.min(image.width, image.height);
    const [left, top] = [(image.width - side) / 2, (image.height - side) / 2];
    context.clearRect(0, 0, THUMBNAIL_PIXELS, THUMBNAIL_PIXELS);
    context.imageSmoothingQuality = "high";
    context.drawImage(image, left, top, side, side, 0, 0, THUMBNAIL_PIXELS, THUMBNAIL_PIXELS);
    image.close();
    this.drawn = file;
  }
}
