import { html, nothing } from "lit";
import { destination } from "./known-urls.js";
import type { Strings } from "./strings.js";

const SCHEMES = ["http:", "https:", "mailto:"];

export interface Link {
  href: string;
  title?: string | null;
  /** Whether anything but the model vouches for the URL. */
  isChecked(url: URL): boolean;
}

/** A link, or only its text if the target is not a page or an address. */
export function renderLink({ href, title, isChecked }: Link, content: unknown, strings: Strings) {
  const url = destination(href);
  if (!url || !SCHEMES.includes(url.protocol)) return content;
  // `https://app.example@other.example` looks like the app's own, wherever it was found.
  if (isChecked(url) && !url.username && !url.password) {
    const isOwn = url.origin === location.origin;
    return anchor(href, url, "link", title ?? (isOwn ? undefined : url.href), content);
  }
  const note = strings.uncheckedLink(url.host || url.pathname);
  const hint = `${strings.uncheckedLinkHint}\n${url.href}`;
  return html`${anchor(href, url, "link unchecked", hint, content)}
    <bdi class="unchecked-note" part="unchecked-note">${note}</bdi>`;
}

function anchor(href: string, url: URL, part: string, title: string | undefined, content: unknown) {
  if (url.origin === location.origin) {
    return html`<a part=${part} href=${href} title=${title ?? nothing} @click=${navigate}
      >${content}</a
    >`;
  }
  return html`<a part=${part} href=${href} title=${title ?? nothing} target="_blank"
    rel="noopener noreferrer">${content}</a
  >`;
}

/** Offers a plain click to the app's router. */
function navigate(click: MouseEvent): void {
  if (click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
  const anchor = click.currentTarget as HTMLAnchorElement;
  // A router would read a path that starts with two slashes as another host.
  const url = anchor.pathname.replace(/^\/+/, "/") + anchor.search + anchor.hash;
  const init = { detail: { url }, bubbles: true, composed: true, cancelable: true };
  if (!anchor.dispatchEvent(new CustomEvent("sayso-navigate", init))) click.preventDefault();
}
