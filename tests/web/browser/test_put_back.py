from playwright.sync_api import expect

from tests.web.browser.screen import act


def test_a_die_that_is_lifted_after_the_bag_was_passed_can_be_put_back(served, screens):
    served.speed = 40
    served.start("teeter-tower", "Red", "Blue")
    phone = screens(served.url)
    act(served, phone, "Place a tile gently")
    act(served, phone, "Place a die gently")
    act(served, phone, "Pass the bag")

    phone.tap("Lift")
    served.until(lambda: served.state["mismatch"])
    phone.tap("Place a die gently")
    served.until(lambda: not served.state["mismatch"])

    expect(phone.button("Place a tile gently")).to_be_visible()
    assert list(served.state["stack"]) == [1]
