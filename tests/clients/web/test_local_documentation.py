from playwright.sync_api import expect

from tests.clients.web.driver import button


def test_settings_choose_what_models_search(home, context):
    (home.path / "notes").mkdir()
    home.configure(f'[providers.notes]\nkind = "folder"\npath = "{home.path / "notes"}"\n')
    page = context.new_page()
    page.goto(home.cli("ui", "--no-browser").stdout.strip())
    button(page, "Settings").click()
    section = page.get_by_role("region", name="Local documentation")
    for label in ("installed packages", "the folder notes"):
        section.get_by_role("checkbox", name=label).click()
        expect(section.get_by_role("checkbox", name=label)).to_be_checked()
    assert '[docs]\npackages = true\nfolders = ["notes"]' in home.config.read_text()
