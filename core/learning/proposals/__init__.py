"""How a candidate card is offered to approvers: its post, and a preview of its effect."""
