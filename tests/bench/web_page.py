"""What 1,000 chats, 1,000 messages or a long answer cost the web page, in Chromium.

python -m tests.bench.web_page

The figures are processor time on the page's main thread, and leave out the daemon's.
"""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from tests.bench.rig import new_home, report, sidecar
from tests.clients.web.driver import WIDE, SiteInItsOwnProcess, send
from tests.support.browser import chromium
from tests.support.fake_model import FakeModel, says

SECTION = (
    "## Part {n}\n\nSome **bold**, `code` and $x^{n}$.\n\n- One\n- Two\n\n```python\nprint({n})\n```\n\n"
)
KEYS, OPENINGS, STEPS, PARTS_IN_A_LONG_ANSWER = 30, 3, 15, 200
UNTIL_BLOCKS = """async (count) => {
    const prose = document.querySelector(".prose");
    while (prose.childElementCount < count) await new Promise((done) => setTimeout(done, 20));
}"""


async def fill(home, chats, messages):
    async def exchange(session_id, number):
        turn = await link.call("turn/begin", sessionId=session_id, text=f"Question {number} in {session_id}")
        await link.call(
            "turn/end", sessionId=session_id, turnId=turn["turnId"], text=SECTION.format(n=number)
        )

    async with sidecar(home) as link:
        for number in range(chats - 1):
            await exchange(f"chat-{number}", 0)
        for number in range(messages // 2):
            await exchange("long", number)


class Meter:
    def __init__(self, page):
        self._page = page
        self._tools = page.context.new_cdp_session(page)
        self._tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cost(self, action, times):
        """The median milliseconds of `action` and of the frame after it."""
        costs = []
        for _ in range(times):
            before = self._busy_ms()
            action()
            self._page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            costs.append(self._busy_ms() - before)
        return median(costs)

    def _busy_ms(self):
        metrics = self._tools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration") * 1000


def show_all(page, selector):
    """Plain selectors, since finding a role among thousands of elements would be most of the work."""
    while (more := page.locator(selector)).count():
        before = page.locator("li, article").count()
        more.dispatch_event("click")
        page.wait_for_function("(n) => document.querySelectorAll('li, article').length > n", arg=before)


def browsing(browser, chats, messages):
    with new_home() as home, browser.new_context(viewport=WIDE, bypass_csp=True) as context:
        with ThreadPoolExecutor() as pool:  # Playwright is running an event loop in this thread.
            pool.submit(asyncio.run, fill(home, chats, messages)).result()
        site, page = SiteInItsOwnProcess(home), context.new_page()
        page.set_default_timeout(120_000)
        page.goto(site.start())
        page.locator("#chat-long").click()
        meter = Meter(page)

        def reopen():
            page.evaluate("location.hash = 'chat=new'")
            page.locator(".empty").wait_for()
            page.evaluate("location.hash = 'chat=long'")
            page.locator(".prose math").last.wait_for()

        def type_a_key():
            page.keyboard.press("a")

        reopen()
        figures = [meter.cost(reopen, OPENINGS), meter.cost(type_a_key, KEYS)]
        show_all(page, ".entry.more")
        show_all(page, ".earlier")
        assert (page.locator(".chats .title").count(), page.locator("article").count()) == (chats, messages)
        page.locator("textarea").focus()
        figures.append(meter.cost(type_a_key, KEYS))
        site.kill()
        return figures


def streaming(browser, parts):
    """The cost of one more part of an answer that has `parts` already."""
    gates = [threading.Event() for _ in range(STEPS + 1)]
    pieces = ["".join(SECTION.format(n=n) for n in range(parts))]
    for n, gate in enumerate(gates, parts):
        pieces += [gate, SECTION.format(n=n)]
    with (
        FakeModel() as model,
        new_home(model.toml(32768)) as home,
        browser.new_context(viewport=WIDE) as context,
    ):
        model.script(says(*pieces))
        site, page = SiteInItsOwnProcess(home), context.new_page()
        page.set_default_timeout(120_000)
        page.goto(site.start())
        send(page, "Go on")
        page.locator(f".prose > :nth-child({4 * parts})").wait_for()
        steps = enumerate(gates, parts + 1)

        def step():
            shown, gate = next(steps)
            gate.set()
            page.evaluate(UNTIL_BLOCKS, 4 * shown)

        figure = Meter(page).cost(step, STEPS)
        site.kill()
        return figure


def main():
    with chromium() as browser:
        small, many_chats, long_chat = (
            browsing(browser, *size) for size in ((100, 50), (1000, 50), (100, 1000))
        )
        long_answer, short_answer = streaming(browser, PARTS_IN_A_LONG_ANSWER), streaming(browser, 10)
    measures = ("open a chat", "type a key", "type a key, with all of them shown")
    rows = [
        (f"{size}: {measure}, ms", figure, base, None)
        for size, figures in (("1,000 chats", many_chats), ("1,000 messages", long_chat))
        for measure, figure, base in zip(measures, figures, small, strict=True)
    ]
    rows.append(("An answer 20 times as long: show its next part, ms", long_answer, short_answer, None))
    report("Large", "100 chats, 50 messages", rows)


if __name__ == "__main__":
    main()
