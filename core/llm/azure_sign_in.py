"""Signs in to Foundry with the machine's Azure credentials. It needs the extra `foundry`."""

from azure.identity import aio

SCOPE = "https://ai.azure.com/.default"


class AzureSignIn:
    """Finds credentials as Azure's own tools do, and renews the token before it expires."""

    def __init__(self) -> None:
        self._credential = aio.DefaultAzureCredential()
        self.token = aio.get_bearer_token_provider(self._credential, SCOPE)

    async def close(self) -> None:
        await self._credential.close()
