import json
import logging

import structlog

from bot.logs import start_logs


def test_secrets_and_quoted_text_stay_out_of_logs(capsys):
    start_logs(logging.INFO, ["xoxb-hush"])
    structlog.get_logger().warning("refused", cause="bad token xoxb-hush")
    logging.getLogger("slack_sdk").error("Failed to handle a message: {'text': 'my salary'}")
    try:
        int("my salary")
    except ValueError:
        structlog.get_logger().exception("failed")
    logged = capsys.readouterr().err
    refused, library, failed = map(json.loads, logged.splitlines())
    assert "hush" not in logged
    assert "salary" not in logged
    assert refused["cause"] == "bad token [secret]"
    assert library["event"] == "Failed to handle a message"
    assert failed["error"] == "ValueError"
    assert __file__ in failed["stack"][0]
