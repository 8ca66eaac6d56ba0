// One exercise: its editor, Check and Reset.

import { showActivity } from "./activity.js";
import { createButton, createElement, showMessage } from "./dom.js";
import { createEditor } from "./editor.js";
import { hasPassed, isSaved, readAnswer, recordResult, subscribe, writeAnswer } from "./storage.js";

const UNSAVED_WARNING = "This browser is not saving your work. Download your notebook to keep it.";

export function enableExercise(element, { python, cells, getAnswers }) {
  const name = element.dataset.exercise;
  const index = Number(element.dataset.cell);
  const stub = cells[index].source;
  const toolbar = element.querySelector(".toolbar");
  const status = element.querySelector("[role=status]");
  const warning = createElement("p", { className: "message", hidden: true }, UNSAVED_WARNING);
  const resetButton = createButton("Reset", toggleReset);
  const passMark = createElement("strong", { className: "complete" }, "Passed");
  let sourceBeforeReset = null;
  let latestCheck = null;

  const editor = createEditor(element.querySelector(".highlight"), {
    source: readAnswer(name) ?? stub,
    label: `Your code for ${name}`,
    onRun: checkAnswer,
    onChange(source) {
      writeAnswer(name, source === stub ? null : source);
      python.preload();
    },
  });

  async function checkAnswer() {
    const answers = getAnswers();
    const key = JSON.stringify(answers);
    if (latestCheck?.key === key) return; // the same check is still running
    clearFeedback();
    const check = (latestCheck = { key });
    const request = python.request("check_answer", { index, answers });
    const result = await showActivity(python, toolbar, "Running…", request).catch((error) => ({
      status: "failed",
      message: error.message,
    }));
    if (check !== latestCheck) return;
    latestCheck = null;
    if (result.message) showMessage(status, result.message);
    else status.innerHTML = result.html;
    element.dataset.status = result.status;
    if (!result.message) recordResult(name, answers[name], result.status === "passed");
    const detail = { name, isFinished: !result.message };
    element.dispatchEvent(new CustomEvent("checked", { bubbles: true, detail }));
  }

  function clearFeedback() {
    latestCheck = null;
    status.replaceChildren();
    delete element.dataset.status;
  }

  /** Feedback is not saved, so after a reload the mark alone shows a pass. */
  function showSavedResult() {
    passMark.hidden = !hasPassed(name);
    if (latestCheck || status.hasChildNodes()) return;
    if (passMark.hidden) delete element.dataset.status;
    else element.dataset.status = "passed";
  }

  function toggleReset() {
    const current = readAnswer(name);
    const replacement = current === null ? sourceBeforeReset : null;
    sourceBeforeReset = current;
    clearFeedback();
    writeAnswer(name, replacement);
  }

  toolbar.prepend(Object.assign(createButton("Check", checkAnswer), { className: "primary" }));
  toolbar.append(resetButton, passMark);
  toolbar.after(warning);
  subscribe(() => {
    const source = readAnswer(name);
    if ((source ?? stub) !== editor.getSource()) clearFeedback(); // a notebook, or another tab
    editor.setSource(source ?? stub);
    if (source !== null) sourceBeforeReset = null;
    resetButton.textContent = sourceBeforeReset === null ? "Reset" : "Undo reset";
    warning.hidden = isSaved(name);
    showSavedResult();
  });
}
