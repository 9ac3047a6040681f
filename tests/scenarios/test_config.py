import asyncio

from typer.testing import CliRunner

from bot.cli import app
from tests.waiting import eventually


async def test_a_running_service_follows_config_and_answers_where_who_says(bot, chat):
    async def config(*words):
        line = ["config", *words, "--folder", str(bot.folder)]
        result = await asyncio.to_thread(CliRunner().invoke, app, line, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    pay, dana = chat.add_channel("pay", private=True), chat.add_user("Dana Lee")
    await bot.start()
    await config("restrict", "hr", "--channel", "#pay")
    await config("owner", "@Dana Lee")
    await eventually(lambda: bot.desk.gate.options.served[0].owner == chat.qualified(dana))

    told = await config("who", "hr/pay.md")
    assert "yes  #pay" in told and "no   Other channels" in told
    assert "90210" in (await bot.ask("What is the bonus pool?", channel=pay)).text
    assert "90210" not in (await bot.ask("What is the bonus pool?")).text
