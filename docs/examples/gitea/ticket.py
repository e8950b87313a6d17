# The ticket endpoint. Gitea sends a signed-in user's page here with an OAuth code.

from httpx2 import Client

from sayso.tickets import mint_ticket


def sign_in(code: str, gitea: Client, app: dict[str, str], key: str) -> dict[str, object]:
    grant = {**app, "grant_type": "authorization_code", "code": code}
    token = gitea.post("/login/oauth/access_token", data=grant).json()["access_token"]
    user = gitea.get("/api/v1/user", headers={"Authorization": f"Bearer {token}"}).json()
    tools = ["*"] if user["is_admin"] else ["*", "!admin*", "!*Admin*"]
    ticket = mint_ticket(user["id"], key=key, issuer="sayso-dev", name=user["login"], tools=tools)
    return {"ticket": ticket, "headers": {"Authorization": f"Bearer {token}"}}
