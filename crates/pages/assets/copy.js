// The buttons are hidden without this script, and the pages work without it.
for (const button of document.querySelectorAll(".lines button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const lines = button.previousElementSibling;
    getSelection().selectAllChildren(lines);
    await navigator.clipboard.writeText(lines.textContent);
    button.textContent = "Copied";
  });
}
