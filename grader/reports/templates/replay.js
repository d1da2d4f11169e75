// Plays each replay on the page. replay.html has its parts, and html.py makes its data.
"use strict";

const STEPS_BY_KEY = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  made.textContent = text;
  return made;
}

// Only the box scrolls, so that the buttons stay under the reader's finger.
function bringIntoView(line, box) {
  const top = line.offsetTop - box.scrollTop;
  if (top < 0 || top + line.offsetHeight > box.clientHeight) {
    box.scrollTop = line.offsetTop - box.clientHeight / 2;
  }
  // On a phone, the indentation gives way to the rest of a long line.
  box.scrollLeft = 0;
  const contents = document.createRange();
  contents.selectNodeContents(line);
  const text = contents.getBoundingClientRect();
  const overflow = text.right - box.getBoundingClientRect().right;
  const code = line.textContent.trimEnd();
  const indentation = text.width * (1 - code.trimStart().length / code.length);
  box.scrollLeft = Math.min(overflow, indentation);
}

class Player {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector("script").textContent);
    this.variables = root.querySelector("template").content.children;
    this.slider = root.querySelector("input");
    this.position = 0;
    this.listen();
    root.parentElement.classList.add("playing");
    this.goTo(this.data.opensAt);
  }

  listen() {
    this.slider.addEventListener("input", () => this.goTo(Number(this.slider.value)));
    for (const button of this.root.querySelectorAll("button")) {
      button.addEventListener("click", () => this.goTo(this.targetOf(button)));
      button.addEventListener("keydown", (event) => this.moveByKey(event));
    }
  }

  targetOf(button) {
    if (button.dataset.jump) {
      return Number(button.dataset.jump);
    }
    return this.position + Number(button.dataset.move);
  }

  moveByKey(event) {
    const isShortcut = event.altKey || event.ctrlKey || event.metaKey;
    if (event.key in STEPS_BY_KEY && !isShortcut) {
      event.preventDefault();
      this.goTo(this.position + STEPS_BY_KEY[event.key]);
    }
  }

  goTo(wanted) {
    this.position = Math.max(0, Math.min(wanted, this.data.steps.length - 1));
    const step = this.data.steps[this.position];
    this.showControls(step);
    this.showLine(step);
    this.showWords(step);
    this.showVariables(step);
    this.showOutput(step);
  }

  showControls(step) {
    let label = `Step ${step.number}`;
    if (this.data.total) {
      label += ` of ${this.data.total}`;
    }
    this.root.querySelector(".position").textContent = label;
    this.slider.value = this.position;
    this.slider.setAttribute("aria-valuetext", label);
    // A button that was really disabled would lose the keyboard's focus.
    for (const button of this.root.querySelectorAll("[data-move]")) {
      button.setAttribute("aria-disabled", !(this.targetOf(button) in this.data.steps));
    }
    for (const button of this.root.querySelectorAll("[data-jump]")) {
      button.setAttribute("aria-current", this.targetOf(button) === this.position);
    }
  }

  showLine(step) {
    const files = this.root.querySelectorAll(".ran");
    files.forEach((file, index) => {
      file.hidden = index !== step.file;
    });
    const file = files[step.file];
    file.querySelector(".calls").textContent = step.calls;
    this.root.querySelector("[aria-current=step]")?.removeAttribute("aria-current");
    const line = file.querySelector(`[data-line="${step.line}"]`);
    line.setAttribute("aria-current", "step");
    bringIntoView(line, file.querySelector("pre"));
  }

  showWords(step) {
    const told = this.root.querySelector(".told");
    const code = this.root.querySelector("[aria-current=step]").textContent.trim();
    told.replaceChildren(
      element("strong", "", `After line ${step.line}`),
      element("span", "sr", `, ${code}: `),
    );
    told.insertAdjacentHTML("beforeend", ` ${step.html} `); // escaped when the page was made
    told.append(element("span", "muted", step.aside));
  }

  showVariables(step) {
    const copies = new Map();
    for (const number of step.variables) {
      copies.set(number, this.variables[number].cloneNode(true));
    }
    for (const number of step.changed) {
      copies.get(number).classList.add("changed");
    }
    for (const use of ["read", "written"]) {
      for (const [number, row, column] of step[use]) {
        // The first row and the first column hold the numbers.
        const square = copies.get(number).querySelector("table").rows[row + 1]?.cells[column + 1];
        square?.classList.add(use);
        square?.append(element("span", "sr", `, ${use}`));
      }
    }
    const boards = this.root.querySelector(".boards");
    const values = this.root.querySelector(".values");
    boards.replaceChildren();
    values.replaceChildren();
    for (const copy of copies.values()) {
      if (copy.matches(".board")) {
        boards.append(copy);
      } else {
        values.append(copy);
      }
    }
  }

  showOutput(step) {
    const screen = this.root.querySelector(".output pre");
    if (!screen) {
      return;
    }
    screen.replaceChildren();
    const soFar = this.data.steps.slice(0, this.position + 1).flatMap((each) => each.output);
    for (const [kind, text] of soFar) {
      if (kind === "typed") {
        screen.append(element("kbd", "", text.slice(0, -1)), "\n");
      } else {
        screen.append(text);
      }
    }
    if (step.isOutputCut) {
      screen.append(element("span", "aside", "(there is more, which is not shown)"));
    } else if (soFar.length === 0) {
      screen.append(element("span", "aside", "(nothing yet)"));
    }
    screen.scrollTop = screen.scrollHeight;
  }
}

for (const root of document.querySelectorAll(".player")) {
  new Player(root);
}
