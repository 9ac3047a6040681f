"""What the two loopback servers' dashboards share: `home = await chat.homes.open(user)`."""

from dataclasses import dataclass, field

from tests.waiting import eventually


@dataclass(eq=False)
class Home:
    """Slack's Home tab or the reply to Discord's `/home`, as one person sees it now."""

    user: str
    payload: dict = field(default_factory=dict)
    text: str = ""
    buttons: list = field(default_factory=list)
    """Each as the text that it stands at, its label and its id."""
    versions: list = field(default_factory=list)
    """Every text that it has had."""

    def show(self, payload, text, buttons):
        self.payload, self.text, self.buttons = payload, text, buttons
        self.versions.append(text)

    def button(self, label, at=""):
        """The id of the first button whose label starts so, at a text that holds these words."""
        return next(id for text, name, id in self.buttons if name.startswith(label) and at in text)

    async def after(self, action):
        """Do something, and wait for the next version."""
        before = len(self.versions)
        await action
        await eventually(lambda: len(self.versions) > before)
        return self
