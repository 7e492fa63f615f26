// A message that floats in a corner of the page, so that nothing jumps when it comes or goes.

import { button, element } from "./dom.js";

export class Notice {
  root = null;
  wasClosed = false; // by the reader

  showProgress(words, share) {
    if (!this.root?.querySelector("progress")) {
      this.#open("status", words);
      element(this.root, "progress").setAttribute("aria-label", words);
    }
    this.root.querySelector("progress").value = share;
  }

  /** Words, a button that calls `act`, and a button that closes the notice. */
  showOffer(words, label, act) {
    this.#open("alert", words);
    const accept = () => {
      this.hide();
      act();
    };
    const buttons = element(this.root, "div");
    button(buttons, label, label, accept).className = "action";
    button(buttons, "Close", "Close", () => {
      this.hide();
      this.wasClosed = true;
    });
  }

  hide() {
    this.root?.remove();
    this.root = null;
  }

  #open(role, words) {
    this.hide();
    const list = document.querySelector("#notices");
    (document.fullscreenElement ?? document.body).append(list); // or it could not be seen
    this.root = element(list, "div");
    this.root.setAttribute("role", role);
    element(this.root, "p", "", words);
  }
}

const failure = new Notice();
const waitingToTry = [];

/** Say that a figure's file did not arrive. Resolve when the reader asks to try again. */
export function offerToTryAgain(error) {
  const words = `A figure could not be loaded. ${error.message} Check your connection.`;
  failure.showOffer(words, "Try again", () => {
    for (const resolve of waitingToTry.splice(0)) resolve();
  });
  return new Promise((resolve) => waitingToTry.push(resolve));
}
