// The answer of `moorage why`, in a dialog.
import { draw, h } from "./dom.js";
import { badge, withCode } from "./widgets.js";

const HEADLINES = { failed: "has failed", waiting: "is waiting", fine: "waits for nothing", done: "has ended" };
const [dialog, title, body] = ["why", "why-title", "why-body"].map((id) => document.getElementById(id));
let latest;

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

export async function ask({ subject, namespace, cluster = "" }) {
  const question = (latest = new URLSearchParams({ subject, namespace, cluster }));
  title.textContent = subject;
  draw(body, [h("p.dim", {}, "Asking…")]);
  dialog.showModal();
  const answer = await fetch(`why?${question}`)
    .then((response) => response.json())
    .catch(() => ({ error: "`moorage dashboard` gives no answer. Is it still running?" }));
  if (question !== latest) return;
  if (answer.error) return draw(body, [h("p.remedy", {}, answer.error)]);
  title.textContent = `${subject} ${HEADLINES[answer.verdict]}`;
  const look = (index) => (index === answer.chain.length - 1 ? answer.verdict : "done");
  const step = (each, index) => h("li", {}, h("p", {}, h("b", {}, each.subject), badge(look(index), each.reason)), each.message);
  const command = ["moorage why", subject.toLowerCase(), namespace && `-n ${namespace}`].filter(Boolean).join(" ");
  const parts = [
    h("ol", {}, answer.chain.map(step)),
    answer.remedy && h("p.remedy", {}, h("b", {}, "Remedy: "), withCode(answer.remedy)),
    answer.notes.map((note) => h("p.dim", {}, `Note: ${note}`)),
    h("p.dim", {}, h("code", {}, command)),
  ];
  draw(body, h("div", {}, parts).children);
}
