/** The first `limit` characters, with an ellipsis if there are more. */
export function clipped(text: string, limit: number): string {
  // Two code units for each character are enough, and spare a long text from being split whole.
  const start = [...text.slice(0, 2 * limit + 1)];
  return start.length > limit ? `${start.slice(0, limit).join("")}…` : text;
}
