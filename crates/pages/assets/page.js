// The pages work without this script. It adds the copy buttons, which are hidden until then.
const COPIED_FOR_MS = 1500;

for (const button of document.querySelectorAll(".lines button")) {
  let timer;
  button.hidden = false;
  button.addEventListener("click", async () => {
    const lines = button.previousElementSibling;
    getSelection().selectAllChildren(lines);
    try {
      await navigator.clipboard.writeText(lines.textContent);
      button.textContent = "Copied";
    } catch {
      // The browser may refuse its clipboard. The lines are selected, so the keyboard can copy them.
      button.textContent = "Selected";
    }
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = "Copy"), COPIED_FOR_MS);
  });
}

// Back can restore a page whole, with what was typed into its form after its list was made.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});
