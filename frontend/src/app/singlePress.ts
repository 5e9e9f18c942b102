/**
 * Makes one press of a control count once, on every page.
 *
 * Disabling a button while its request is under way is not enough. A quick server answers between
 * the two clicks of a double click, and the second then falls on whatever has taken the button's
 * place: the next step of a run, the next query of a search, or another page. So the rest of a
 * double click that began on a control is dropped, wherever it lands, and so is a held Enter.
 *
 * Controls that are meant to be pressed in quick succession, such as zoom, sit inside an element
 * with the attribute `data-repeatable`.
 */

const CONTROL = "button, a[href], [role=button], [role^=menuitem], [role=option]";

/** Not every browser counts taps as it counts clicks, so a double tap is told by time and place. */
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 24;

function countsOnce({ target }: Event, selector: string): boolean {
  if (!(target instanceof Element)) return false;
  return target.closest(selector) !== null && target.closest("[data-repeatable]") === null;
}

function drop(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function isDoubleTap(first: PointerEvent | undefined, second: PointerEvent): boolean {
  if (!first || second.pointerType !== "touch") return false;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PIXELS;
}

export function countPressesOnce() {
  let lastPointer: PointerEvent | undefined;
  let tappedAgain = false;
  let beganOnControl = false;

  function onPointerDown(event: PointerEvent) {
    tappedAgain = isDoubleTap(lastPointer, event);
    lastPointer = event;
  }

  function onMouse(event: MouseEvent) {
    // A click that comes from the keyboard or from a script has a count of zero.
    if (event.detail === 0) return;
    if (event.detail > 1 || tappedAgain) {
      if (beganOnControl) drop(event);
    } else if (event.type === "mousedown") {
      beganOnControl = countsOnce(event, CONTROL);
    }
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.repeat && event.key === "Enter" && countsOnce(event, `${CONTROL}, form input`)) {
      drop(event);
    }
  }

  addEventListener("pointerdown", onPointerDown, { capture: true });
  addEventListener("keydown", onKeyDown, { capture: true });
  for (const type of ["mousedown", "mouseup", "click", "dblclick"] as const) {
    addEventListener(type, onMouse, { capture: true });
  }
}
