import re

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.served import Client


def log_in(page, username, password):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_a_login_leads_back_to_the_page_that_was_asked_for(visitors, user):
    page = visitors.page()
    page.goto("/jobs")
    log_in(page, user.username, "not the password")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    assert_accessible(page)

    log_in(page, user.username, user.password)
    expect(page.get_by_role("heading", name="Workers")).to_be_visible()

    page.context.clear_cookies(name=re.compile("activefusion_session"))
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
    expect(page).to_have_url("/jobs")


def test_an_invitation_makes_one_account_in_the_team(visitors, page):
    page.goto("/people")
    page.get_by_role("button", name="New team").click()
    page.get_by_label("Name").fill("<b>Reliability</b>")
    page.get_by_role("button", name="Save team").click()
    page.get_by_role("button", name="Invite a colleague").click()
    page.get_by_label("Team to join").select_option(label="<b>Reliability</b>")
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Invitation link").input_value()
    assert_accessible(page)

    guest = visitors.page()
    guest.goto(link)
    expect(guest.get_by_text("to the team <b>Reliability</b>")).to_be_visible()
    guest.get_by_label("Full name").fill("New colleague")
    log_in(guest, f"guest-{link[-8:]}", "password")
    expect(guest.get_by_text("This password is too common.")).to_be_visible()
    assert_accessible(guest)
    log_in(guest, f"guest-{link[-8:]}", "a long and unusual phrase")
    expect(guest.get_by_role("list", name="Examples")).to_be_visible()

    guest.goto(link)
    expect(guest.get_by_role("alert")).to_contain_text("was used")
    page.reload()
    expect(page.get_by_role("region", name="Teams")).to_contain_text("New colleague")


def test_a_token_works_until_it_is_revoked_and_a_password_can_be_changed(page, user):
    page.goto("/account")
    page.get_by_role("button", name="New token").click()
    page.get_by_label("What it is for").fill("Nightly")
    page.keyboard.press("Enter")
    script = Client(user.url, page.get_by_label("Your new token").input_value())
    assert script.get("/api/me/").json()["username"] == user.username
    assert_accessible(page)

    page.get_by_role("listitem").filter(has_text="Nightly").get_by_role("button").click()
    page.get_by_role("button", name="Revoke token").click()
    expect(page.get_by_label("Your new token")).to_be_hidden()
    assert script.get("/api/me/").status_code == 401

    page.get_by_label("Current password").fill(user.password)
    page.get_by_label("New password").fill("another unusual phrase")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your password is set.")).to_be_visible()
    page.get_by_role("button", name="Your account").click()
    page.get_by_role("menuitem", name="Log out").click()
    expect(page).to_have_url(re.compile("/login$"))
    log_in(page, user.username, "another unusual phrase")
    expect(page.get_by_role("list", name="Examples")).to_be_visible()
