// What the sections share.
import { h } from "./dom.js";

// A click on an element with these properties asks `why`.
export function asking(item, cluster) {
  return {
    key: `${item.namespace}/${item.subject}/${item.id}`,
    "data-subject": item.subject,
    "data-namespace": cluster?.namespace ?? item.namespace ?? "",
    "data-cluster": cluster?.name,
  };
}

// The button is for the keyboard.
export function title(item) {
  return h("button.name", {}, item.namespace && h("span.dim", {}, `${item.namespace}/`), item.name);
}

export function badge(verdict, text) {
  return h("span.badge", { class: verdict }, text);
}

export function heading(text, summary, ...more) {
  return h("div.heading", {}, h("h2", {}, text), h("span.dim", {}, summary), more);
}

export function table(columns, rows) {
  const head = h("thead", {}, h("tr", {}, columns.map((column) => h("th", {}, column))));
  return h("div.scrolls", {}, h("table", {}, head, h("tbody", {}, rows)));
}

export function row(properties, ...cells) {
  return h("tr", properties, cells.map((cell) => (cell?.tag === "td" ? cell : h("td", {}, cell))));
}

export function detail(text) {
  return h("td.detail", { title: text }, text);
}

export function nothing(text) {
  return h("p.dim", {}, withCode(text));
}

export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

export function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

export function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { ...(today || { month: "short", day: "numeric" }), hour: "2-digit", minute: "2-digit" });
}

const GRAVITY = ["failed", "waiting", "fine", "done"];

export function gravestFirst(items) {
  return items.toSorted((a, b) => GRAVITY.indexOf(a.verdict) - GRAVITY.indexOf(b.verdict));
}
