// Each section, as a function from its data to its elements.
import { h } from "./dom.js";
import { asking, badge, count, detail, gravestFirst, heading, moment, nothing, row, table, title } from "./widgets.js";

export { nodes } from "./nodes.js";
export { reservations } from "./timeline.js";

const STATES = ["Proposal", "Setup", "DataIn", "PreRun", "PostRun", "DataOut", "Teardown"];

export function attention(all, view) {
  const shown = all.filter(view.matches);
  const [page, more] = view.page("attention", shown, 8);
  const line = (each) => row(asking(each), each.kind, title(each), badge(each.verdict, each.reason), detail(each.message));
  const head = heading("Needs attention", "click anything to see why");
  return shown.length ? [head, table(["Kind", "Name", "State", "Detail"], page.map(line)), more] : [];
}

export function slurm(all, view) {
  return [heading("Slurm", count(all.length, "cluster")), all.map((each) => cluster(each, view))];
}

function cluster(each, view) {
  const name = `${each.namespace}/${each.name}`;
  const [workers, moreWorkers] = view.page(`workers ${name}`, each.workers.filter(view.matches), 1000);
  const [jobs, moreJobs] = view.page(`jobs ${name}`, each.jobs.filter(view.matches), 15);
  const beyond = each.running + each.pending - each.jobs.length;
  const facts = count(each.workers.length, "worker") + (each.problem ? "" : `, ${each.running} running, ${each.pending} pending`);
  return h(
    "div.group",
    { key: name },
    h("p", asking(each), title(each), badge(each.verdict, each.reason), h("span.dim", {}, facts)),
    h("div.workers", { class: workers.length > 48 && "many" }, workers.map(worker)),
    moreWorkers,
    each.problem && nothing(`The queue is not known: ${each.problem}`),
    jobs.length > 0 && table(["Job", "User", "State", "Nodes", "Time", "Name"], jobs.map((one) => job(one, each))),
    moreJobs,
    !moreJobs && beyond > 0 && nothing(`squeue has ${count(beyond, "more job")}.`),
  );
}

function worker(each) {
  const busy = each.states.some((state) => ["allocated", "mixed", "completing"].includes(state));
  const look = each.reason || !each.states.length ? "waiting" : busy ? "busy" : "idle";
  const state = each.states.join("+") || "unknown";
  const words = [`${each.name} on ${each.node || "no node"}`, state, each.reason].filter(Boolean).join(": ");
  return h("button", { ...asking(each), class: look, title: words }, h("span", {}, `${each.name} ${state}`));
}

function job(each, cluster) {
  const pending = each.state === "PENDING";
  const state = badge(pending ? "waiting" : "fine", pending ? each.reason.split(/[, ]/)[0] : each.state.toLowerCase());
  const id = h("button.name", {}, each.id);
  return row(asking(each, cluster), id, each.user, state, each.size, `${each.time} / ${each.limit}`, detail(each.name));
}

export function workflows(all, view) {
  const shown = gravestFirst(all.filter(view.matches));
  const [page, more] = view.page("workflows", shown, 15);
  const line = (each) => row(asking(each), title(each), each.job, progress(each), each.state, detail(each.message));
  const body = page.length
    ? table(["Workflow", "Job", "Proposal to Teardown", "State", "Detail"], page.map(line))
    : nothing("A job with #DW lines gets one.");
  return [heading("Storage", count(shown.length, "Workflow")), body, more];
}

function progress(workflow) {
  const reached = STATES.indexOf(workflow.state);
  const look = (index) => (index < reached ? "fine" : index === reached ? workflow.verdict : undefined);
  const steps = STATES.map((state, index) => h("i", { class: look(index), title: state }));
  return h("span.steps", { role: "img", "aria-label": `state ${reached + 1} of ${STATES.length}` }, steps);
}

export function miniClusters(all, view) {
  const shown = gravestFirst(all.filter(view.matches));
  const [page, more] = view.page("miniClusters", shown, 15);
  const line = (each) =>
    row(asking(each), title(each), badge(each.verdict, each.reason), `${each.brokers} of ${each.size}`, detail(each.message));
  const body = page.length && table(["MiniCluster", "State", "Brokers", "Detail"], page.map(line));
  return [heading("Flux", count(shown.length, "MiniCluster")), body || nothing("`moorage run` starts one."), more];
}

export function peers(all, view) {
  const shown = gravestFirst(all.filter(view.matches));
  const head = heading("Peers", count(shown.length, "peer"));
  return [head, shown.length ? shown.map((each) => peer(each, view)) : nothing("`moorage peer invite` pairs two clusters.")];
}

function peer(each, view) {
  const [page, more] = view.page(`contracts ${each.name}`, each.contracts, 8);
  const line = (one) =>
    row(asking(one), one.side, one.size, one.price, one.end ? moment(one.end) : "never", badge(one.verdict, one.reason), h("td.detail", {}, title(one)));
  return h(
    "div.group",
    { key: each.name },
    h("p", asking(each), title(each), badge(each.verdict, each.reason), h("span.dim", {}, each.message)),
    page.length > 0 && table(["Side", "Room", "Price", "Ends", "State", "Contract"], page.map(line)),
    more,
  );
}
