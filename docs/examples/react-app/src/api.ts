/** The app's own client: `fetch`, as the signed-in user. */

const session = await fetch("/api/session", { method: "POST" });
const { token } = await session.json();

export function fetchAsUser(url: string, options: RequestInit = {}): Promise<Response> {
  const headers = new Headers(options.headers);
  headers.set("Authorization", `Bearer ${token}`);
  return fetch(url, { ...options, headers });
}
