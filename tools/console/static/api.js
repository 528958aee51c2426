// Calls to the console's server, each with the secret.

const STORED_SECRET = "tagtrail-console";
let secret = "";

/** What the server last said, and the areas' tasks whose files are saved as soon as they are made. */
export const live = { state: null, wantedFiles: new Map() };

export class ServerError extends Error {
  /** `status` is 0 if the server did not answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function send(path, options = {}) {
  const headers = { ...options.headers, "X-Secret": secret, "X-Opening": live.state?.opening ?? "" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new ServerError("The console does not answer. It may have been closed.", 0);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new ServerError(error, response.status);
}

export const get = async (path, query = {}) => (await send(`${path}?${new URLSearchParams(query)}`)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const put = (path, query, file) => send(`${path}?${new URLSearchParams(query)}`, { method: "PUT", body: file });

/** Takes the secret out of the address. Storage is kept apart for each port, as cookies are not. */
export async function enter() {
  const given = /^#([\w-]{20,})$/.exec(location.hash)?.[1];
  if (given) {
    history.replaceState(null, "", "/");
    secret = given;
    await post("enter").then((answer) => localStorage.setItem(STORED_SECRET, answer.secret), () => {});
  }
  secret = localStorage.getItem(STORED_SECRET) ?? "";
}

export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(path)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const saveFileOf = (area) => download(`tasks/${area}/file`, live.state.tasks[area].file);

export async function makeAndSave(area, path, body) {
  live.wantedFiles.set(area, (await post(path, body)).number);
}

const arrivals = new EventTarget();

/** Waits for the next state. Only this sets `live.state`, so an older state never replaces a newer one. */
export async function receiveState() {
  live.state = await get("state", { after: live.state?.revision ?? -1 });
  arrivals.dispatchEvent(new Event("state"));
}

/** Ends once `live.state` holds all that the server has done so far, and `isSo` holds of it. */
export async function catchUp(isSo = () => true) {
  const { revision } = await get("state");
  while (live.state.revision < revision || !isSo(live.state)) {
    await new Promise((resolve) => arrivals.addEventListener("state", resolve, { once: true }));
  }
}
