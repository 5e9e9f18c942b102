import { Portal } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { type FormEvent, type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { useComputed } from "../workspace/computed";
import { useWorkspace } from "../workspace/store";
import { complete, type Scope, type Suggestion } from "./completion";
import classes from "./Formula.module.css";

const LIST_WIDTH = 280;
const LIST_HEIGHT = 240;
const KEEPS_ESCAPE = "data-mantine-stop-propagation";

interface Offer {
  field: HTMLInputElement;
  start: number;
  suggestions: Suggestion[];
  /** The one that the arrows went to. Until they do, Enter ends the formula as it is typed. */
  chosen?: number;
}

function accept({ field, start }: Offer, { text }: Suggestion) {
  field.setRangeText(text, start, field.selectionEnd ?? start, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function beside(field: HTMLElement) {
  const { left, top, bottom } = field.getBoundingClientRect();
  return {
    width: LIST_WIDTH,
    left: Math.max(0, Math.min(left, innerWidth - LIST_WIDTH - 8)),
    ...(bottom + LIST_HEIGHT < innerHeight
      ? { top: bottom + 2 }
      : { bottom: innerHeight - top + 2 }),
  };
}

/** Offers names while a formula is typed in any field within it. Tab takes the first. */
export function Completing({ children, ...scope }: Scope & { children: ReactNode }) {
  const computed = useComputed();
  const [offer, setOffer] = useState<Offer>();
  const close = () => setOffer(undefined);
  useWindowEvent("wheel", close);
  // Escape closes the list, and not a dialog around its field.
  const open = offer?.field;
  useEffect(() => {
    if (!open || open.hasAttribute(KEEPS_ESCAPE)) return;
    open.setAttribute(KEEPS_ESCAPE, "true");
    return () => open.removeAttribute(KEEPS_ESCAPE);
  }, [open]);

  function onInput({ target: field }: FormEvent) {
    if (!(field instanceof HTMLInputElement)) return;
    const typed = field.value.slice(0, field.selectionEnd ?? undefined);
    const found = complete(typed, useWorkspace.getState().document, computed, scope);
    setOffer(found.suggestions.length > 0 ? { field, ...found } : undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!offer || event.nativeEvent.isComposing) return;
    const { key } = event;
    const { chosen, suggestions } = offer;
    const taken = suggestions[chosen ?? 0];
    if (key === "ArrowDown" || key === "ArrowUp") {
      const next = key === "ArrowDown" ? (chosen ?? -1) + 1 : (chosen ?? 0) - 1;
      setOffer({ ...offer, chosen: (next + suggestions.length) % suggestions.length });
    } else if (taken && (key === "Tab" || (key === "Enter" && chosen !== undefined))) {
      accept(offer, taken);
    } else if (key === "Escape") close();
    else return void (/^(Enter|Arrow|Home|End)/.test(key) && close());
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only listens to the fields within it
    <div
      className={classes.completing}
      onInput={onInput}
      onKeyDownCapture={onKeyDown}
      onBlur={close}
    >
      {children}
      {offer && (
        <Portal>
          <div
            role="listbox"
            aria-label="Names"
            className={classes.list}
            style={beside(offer.field)}
          >
            {offer.suggestions.map((own, index) => (
              <div
                key={own.label ?? own.text + own.detail}
                role="option"
                tabIndex={-1}
                aria-selected={index === (offer.chosen ?? 0)}
                onMouseDown={(event) => {
                  // The field keeps the focus, since losing it would commit half a formula.
                  event.preventDefault();
                  accept(offer, own);
                }}
              >
                <code>{own.label ?? own.text}</code>
                <span>{own.detail}</span>
              </div>
            ))}
          </div>
        </Portal>
      )}
    </div>
  );
}
