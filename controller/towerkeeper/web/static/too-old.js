/** Tells a browser that cannot run the page so. It is no module, and keeps to what any browser can read. */

// Each came with Chromium 85 to 87, and with Safari 14. An older browser lacks at least one.
if (
  !(
    window.CSS &&
    CSS.supports("inset", "0") &&
    "replaceChildren" in document &&
    "replaceAll" in String.prototype
  )
) {
  window.addEventListener("load", function tell() {
    var message = document.createElement("p");
    message.className = "too-old";
    message.textContent =
      "This browser is too old for Towerkeeper's page. Use Chrome 87, Safari 15, or anything newer. " +
      "On an old TV, cast or plug in a phone or a laptop. The game itself needs no screen: play on with the rig's buttons.";
    document.body.textContent = "";
    document.body.appendChild(message);
  });
}
