import "@sayso/web/element";
import { useSayso } from "@sayso/web/react";
import { fetchAsUser } from "./api.ts";
import { routes } from "./generated/routes.ts";

export function Assistant({ onChange }: { onChange: () => void }) {
  const { client } = useSayso({
    url: import.meta.env.VITE_SAYSO_URL ?? "ws://127.0.0.1:8000/ws",
    ticket: async () => {
      const response = await fetchAsUser("/api/chat-ticket", { method: "POST" });
      return (await response.json()).ticket;
    },
    routes,
    request: (request, { signal }) => fetchAsUser(request.url, { ...request, signal }),
  });
  return <sayso-chat client={client} onsayso-data-change={onChange} />;
}
