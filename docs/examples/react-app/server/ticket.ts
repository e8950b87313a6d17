import { SignJWT } from "jose";

/** Lets a signed-in user into the chat, and into nothing else. */
export function chatTicket(userId: string): Promise<string> {
  const secret = process.env.SAYSO_TICKET_SECRET;
  if (!secret) throw new Error("Set SAYSO_TICKET_SECRET to the gateway's secret.");
  return new SignJWT({ iss: "sayso-dev", aud: "sayso", sub: userId })
    .setProtectedHeader({ alg: "HS256" })
    .setIssuedAt()
    .setExpirationTime("5m")
    .sign(Buffer.from(secret));
}
