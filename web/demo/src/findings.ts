import { html, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Finding } from "./sdk.js";

function tagsOf({ status, dueOn, trades, files, section, sheet }: Finding): string[] {
  return [
    status === "resolved" && "Resolved",
    dueOn && `Due ${dueOn}`,
    ...trades,
    files.length > 0 && `${files.length} ${files.length === 1 ? "file" : "files"}`,
    section && `CBC ${section}`,
    !sheet && "Whole project",
  ].filter((tag) => typeof tag === "string");
}

function row(finding: Finding): TemplateResult {
  const { id, text, status } = finding;
  return html`<li class=${status}>
    <span class="number">${id}</span>
    <span class="text">${text}</span>
    <span class="tags">${tagsOf(finding).map((tag) => html`<span class="tag">${tag}</span>`)}</span>
  </li>`;
}

/** Newest first, so that one which the assistant has just added is in sight. */
export function findingList(onSheet: Finding[], unplaced: Finding[], total: number) {
  const findings = [...onSheet, ...unplaced].sort((a, b) => b.id - a.id);
  return html`<section class="findings" aria-labelledby="findings" tabindex="0">
    <div class="heading">
      <h2 id="findings">Findings</h2>
      <span>${onSheet.length} on this sheet, ${total} in the project</span>
    </div>
    <ul>${repeat(findings, (finding) => finding.id, row)}</ul>
  </section>`;
}
