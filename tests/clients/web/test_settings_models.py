"""The models and the citation checker, in Settings."""

import tomllib

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, picker
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import FakeModel


@pytest.fixture
def models(home, model, visit):
    home.add(FILE_KEYS)
    page = visit()
    button(page, "Settings").click()
    return page.get_by_role("region", name="Models")


def written(home):
    return tomllib.loads(home.config.read_text())


def save(models):
    button(models, "Save").click()
    expect(models.get_by_role("form")).to_be_hidden()


def test_a_second_model_is_tested_saved_and_removed(models, home, run, model):
    other = run(FakeModel(key="model-key", calls_tools=False))
    button(models, "Add a model").click()
    button(models, "Test connection").click()
    expect(models.get_by_label("Endpoint address")).to_be_focused()
    expect(models.get_by_role("alert")).to_have_text("Enter the address of the model's server.")

    models.get_by_label("Endpoint address").fill(other.base_url)
    button(models, "Test connection").click()
    button(models, "Enter a key").click()
    expect(models.get_by_label("API key")).to_be_focused()
    models.get_by_label("API key").fill(other.key)
    models.get_by_label("Model name").fill("misspelt")
    button(models, "Test connection").click()
    picker(models, "Offered by the server").select_option(other.name)
    button(models, "Test connection").click()
    expect(models).to_contain_text("It wrote “Hello from the model.”")
    expect(models).to_contain_text("It takes no tools")
    models.get_by_label("Name in chats").fill("big")
    save(models)
    assert written(home)["models"]["big"]["base_url"] == other.base_url
    assert (model.requests, model.asides) == ([], [])

    big = models.get_by_role("listitem", name="big")
    button(big, "Test model").click()
    expect(big).to_contain_text("It works.")
    button(big, "Remove").click()
    button(big, "Remove big").click()
    expect(big).to_be_hidden()
    assert other.key not in (home.path / "data/keys.json").read_text()


def test_limits_are_read_as_people_write_them_and_stay_with_their_server(models, home, model):
    def change(**fields):
        button(models, "Change model").click()
        models.get_by_text("More options").click()
        for label, value in fields.items():
            models.get_by_role("textbox", name=label).fill(value)

    change(Context="0", Temperature="0,6", Longest="2 000")
    button(models, "Save").click()
    expect(models.get_by_role("alert")).to_contain_text("The context window is a whole number")
    models.get_by_label("Context window").fill("32,768")
    save(models)
    server = {"base_url": model.base_url, "name": model.name}
    assert written(home)["model"] == server | {"context": 32768, "temperature": 0.6, "max_tokens": 2000}

    change(Context="", Temperature="")
    save(models)
    assert written(home)["model"] == server | {"max_tokens": 2000}

    change(Context="8192")
    save(models)
    elsewhere = "http://192.168.1.20:11434/v1"  # Saving sends nothing to it.
    change(Endpoint=elsewhere)
    expect(models.get_by_label("Context window")).to_have_value("")
    button(models, "Save").click()
    expect(models.get_by_role("alert")).to_contain_text("tick “Allow unencrypted http”")
    models.get_by_label("Allow unencrypted http").check()
    save(models)
    assert written(home)["model"] == server | {"base_url": elsewhere, "allow_http": True}


def test_a_checker_that_cannot_run_says_so_and_is_turned_off(page, home, tmp_path):
    button(page, "Settings").click()
    checker = page.get_by_role("region", name="Citation check")
    checker.get_by_label("Its folder").fill(str(tmp_path))
    button(checker, "Save and test").click()
    expect(checker).to_contain_text("Not working")
    page.reload()
    expect(checker.get_by_role("status")).to_contain_text("The checker")
    button(checker, "Turn off").click()
    expect(checker.get_by_text("Off", exact=True)).to_be_visible()
    assert "check" not in written(home)


def test_a_saved_model_becomes_the_default_once_the_first_is_removed(models, home, run, model, site):
    other, page = run(FakeModel()), models.page
    site.call("model/save", id="big", baseUrl=other.base_url, name=other.name)
    button(page, "New chat").click()
    options = picker(page, "Model").get_by_role("option")
    expect(options).to_have_text([f"Default ({model.name})", model.name, "big"])

    site.call("model/remove", id="default")
    expect(page.get_by_text("No model is the default.")).to_be_visible()
    button(page, "Choose a model").click()
    button(models, "Make default").click()
    expect(models.get_by_text("Default", exact=True)).to_be_visible()
    expect(button(models, "Change model")).to_be_focused()
    button(page, "New chat").click()
    ask(page, "Hello")
    assert (len(other.requests), model.requests) == (1, [])


def test_a_failed_answer_leads_to_the_field_of_its_own_model(models, run, site):
    other, page = run(FakeModel(key="model-key")), models.page
    site.call("model/save", id="big", baseUrl=other.base_url, name=other.name)
    button(page, "New chat").click()
    picker(page, "Model").select_option("big")
    answer = ask(page, "Hello")
    expect(answer).not_to_contain_text("sidecar model")
    button(answer, "Enter a key").click()
    expect(models.get_by_role("listitem", name="big").get_by_label("API key")).to_be_focused()
