// Keeps the unsent answers of a form[data-draft] through a reload, or a look at the instructions.
"use strict";

for (const form of document.querySelectorAll("form[data-draft]")) {
  const drawnFor = `${form.elements.token.value} ${form.elements.stage.value}`;
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (draft?.drawnFor === drawnFor) {
    for (const [name, value] of draft.fields) form.elements[name].value = value;
  }
  form.addEventListener("input", () => {
    sessionStorage.setItem("draft", JSON.stringify({ drawnFor, fields: [...new FormData(form)] }));
  });
}
