import { DEFAULT_THEME } from "@mantine/core";
import { cssVariables } from "../../ui/theme";

/** Prints a result under a title and its stamp, in the light colours, and nothing else of the page. */
export function printAlone(element: HTMLElement, title: string) {
  document.querySelector(".plan-on-paper")?.remove();
  const paper = document.createElement("div");
  paper.className = "plan-on-paper";
  for (const [name, value] of Object.entries(cssVariables(DEFAULT_THEME).light)) {
    paper.style.setProperty(name, String(value));
  }
  const heading = document.createElement("h1");
  heading.textContent = title;
  paper.append(heading, (element.closest("[data-stamped]") ?? element).cloneNode(true));
  document.body.append(paper);
  addEventListener("afterprint", () => paper.remove(), { once: true });
  print();
}
