/** Builds an answer from the parser's tokens. No string ever becomes HTML, so none needs cleaning. */

import { html, nothing } from "lit";
import MarkdownIt, { type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import type { Answer, Turn } from "../state.js";
import { renderCopy } from "./copy.js";
import { knownUrls } from "./known-urls.js";
import { renderLink } from "./links.js";
import { breakLinesInCells, setDirections } from "./markdown-rules.js";
import type { Strings } from "./strings.js";
import { markedMarkdown, NOT_FOUND } from "./unresolved.js";

// Plain CommonMark ends no emphasis between a full-width colon and a Chinese letter.
const parser = new MarkdownIt({ html: false, breaks: true, linkify: true }).use(cjkFriendly);
// Only what starts with a scheme is a bare URL. `setup.py` is a file, and `acme.shop` a name.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** The end of `[text](url)`, or `<url>`. */
const CLOSED_LINK = /\]\([^()\]]*\)|<[^<>]*>/;

interface Rendering {
  link(token: Token, content: unknown): unknown;
  strings: Strings;
}

/** `turns` are those up to the answer's own, which is the last. */
export function renderAnswer(answer: Answer, turns: readonly Turn[], strings: Strings): unknown {
  const markdown = answer.complete ? markedMarkdown(answer) : withoutUnfinishedUrl(answer.text);
  let known: Set<string> | undefined;
  const link: Rendering["link"] = (token, content) => {
    const href = String(token.attrGet("href"));
    if (href === NOT_FOUND) {
      return html`<span class="not-found" part="not-found" title=${strings.notFound}
        >${content}</span
      >`;
    }
    const added = answer.decoration?.links.find(
      ({ target }) => parser.normalizeLink(target) === href,
    );
    const isChecked = (url: URL) => {
      if (added) return true;
      known ??= knownUrls(turns, answer.step);
      return known.has(url.href);
    };
    return renderLink({ href, title: added?.title, isChecked }, content, strings);
  };
  const tokens = parser.parse(markdown, {});
  breakLinesInCells(tokens);
  setDirections(tokens);
  return renderTokens(tokens.values(), { link, strings });
}

/**
 * Leaves out a URL that the model is still writing. Its start may be a known URL, which would
 * show as checked until the rest came.
 */
export function withoutUnfinishedUrl(text: string): string {
  let start = text.length;
  while (start > 0 && /\S/.test(text.charAt(start - 1))) start--;
  // As in `[1]: https://…`, which gives the URL of an earlier `[text][1]`.
  if (text.slice(0, start).trimEnd().endsWith("]:")) return text.slice(0, start);
  const open = text.slice(start).split(CLOSED_LINK).at(-1) ?? "";
  const at = open.search(/https?:|mailto:|\/\/|(?<=\]:)./i);
  return at < 0 ? text : text.slice(0, at - open.length);
}

/** Consumes tokens up to the one that closes the current element. */
function renderTokens(tokens: Iterator<Token>, how: Rendering): unknown[] {
  const rendered: unknown[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting >= 0; next = tokens.next()) {
    const token = next.value;
    if (token.nesting === 0) rendered.push(leaf(token, how));
    else if (token.tag === "a") rendered.push(how.link(token, renderTokens(tokens, how)));
    else rendered.push(container(token, renderTokens(tokens, how)));
  }
  return rendered;
}

function leaf(token: Token, how: Rendering): unknown {
  switch (token.type) {
    case "inline":
      return renderTokens((token.children ?? []).values(), how);
    case "code_inline":
      return html`<code>${token.content}</code>`;
    case "fence":
    case "code_block":
      return html`<div class="code" dir="ltr"><pre><code>${token.content}</code></pre
        >${renderCopy(token.content.replace(/\n$/, ""), how.strings.copyCode, how.strings)}</div>`;
    case "softbreak":
    case "hardbreak":
      return html`<br />`;
    case "hr":
      return html`<hr />`;
    case "text":
      return token.content.split("\n").map((line, at) => (at > 0 ? [html`<br />`, line] : line));
    default:
      // An image's description. Fetching the image could leak data through its URL.
      return token.content;
  }
}

function container(token: Token, content: unknown): unknown {
  const align = String(token.attrGet("style") ?? "").replace("text-align:", "") || nothing;
  const dir = token.attrGet("dir") ?? nothing;
  switch (token.tag) {
    case "p":
      return token.hidden ? content : html`<p dir=${dir}>${content}</p>`;
    case "strong":
      return html`<strong>${content}</strong>`;
    case "em":
      return html`<em>${content}</em>`;
    case "s":
      return html`<s>${content}</s>`;
    case "blockquote":
      return html`<blockquote dir=${dir}>${content}</blockquote>`;
    case "ul":
      return html`<ul dir=${dir}>${content}</ul>`;
    case "ol":
      return html`<ol dir=${dir} start=${token.attrGet("start") ?? nothing}>${content}</ol>`;
    case "li":
      return html`<li>${content}</li>`;
    case "table":
      return html`<div class="table" dir=${dir} tabindex="0"><table>${content}</table></div>`;
    case "thead":
      return html`<thead>${content}</thead>`;
    case "tbody":
      return html`<tbody>${content}</tbody>`;
    case "tr":
      return html`<tr>${content}</tr>`;
    case "th":
      return html`<th dir=${dir} class=${align}>${content}</th>`;
    case "td":
      return html`<td dir=${dir} class=${align}>${content}</td>`;
    default:
      // An answer's headings must not outrank those of the page.
      return token.type === "heading_open" ? html`<h3 dir=${dir}>${content}</h3>` : content;
  }
}
