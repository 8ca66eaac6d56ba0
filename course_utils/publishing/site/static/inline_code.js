"use strict";

// Inline code that fits a phone's line stays on one line, in new feedback too. CSS cannot test a
// length, and an inline block would let the punctuation after it start the next line.
document.addEventListener("DOMContentLoaded", () => {
  const MAX_UNBROKEN_CHARACTERS = 30;
  const markShortCode = (root) => {
    for (const code of root.querySelectorAll(":not(pre) > code")) {
      code.classList.toggle("unbroken", code.textContent.length <= MAX_UNBROKEN_CHARACTERS);
    }
  };
  markShortCode(document);
  const observer = new MutationObserver((records) => {
    for (const { target } of records) markShortCode(target);
  });
  for (const region of document.querySelectorAll(".result, [role=status]")) {
    observer.observe(region, { childList: true });
  }
});
