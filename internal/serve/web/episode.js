// The episode's forms work without this script. With it they are sent in the background, and the page that comes
// back is merged into this one, so that focus, scrolling and drafts stay. The server takes a repeated form once.
(() => {
  "use strict";
  const board = document.getElementById("board");
  if (!board) return;
  const byId = (id) => document.getElementById(id);
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const page = document.documentElement;
  let drawnAt = performance.now();
  let queue = Promise.resolve();
  let opener = null;
  let poll = 0;

  // A browser may refuse storage. Then drafts last only until a reload.
  const storageKey = (name) => `userbench:${board.dataset.person}:${board.dataset.episode}:${name}`;
  function recall(name) {
    try { return sessionStorage.getItem(storageKey(name)); } catch { return null; }
  }
  function remember(name, value) {
    try {
      if (value === null) sessionStorage.removeItem(storageKey(name));
      else sessionStorage.setItem(storageKey(name), value);
    } catch { /* see above */ }
  }

  function write(field, text) {
    field.value = text;
    remember(field.id, text);
  }
  function giveBack(field, text) {
    const squeezed = (words) => words.replace(/\s+/g, "");
    if (squeezed(field.value).includes(squeezed(text))) return;
    write(field, field.value ? `${text} ${field.value}` : text);
  }

  function merge(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
      return;
    }
    if (old.hasAttribute("data-own")) return;
    for (const { name } of [...old.attributes]) {
      if (!fresh.hasAttribute(name) && !(name === "open" && old.tagName === "DETAILS")) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    const chosen = fresh.tagName === "SELECT" ? fresh.value : null;
    mergeChildren(old, fresh);
    if (chosen !== null && old.value !== chosen) old.value = chosen;
  }

  function mergeChildren(old, fresh) {
    const wanted = new Set([...fresh.children].map((child) => child.id));
    const kept = new Map();
    for (const child of [...old.children].filter((child) => child.id)) {
      if (wanted.has(child.id)) kept.set(child.id, child);
      else child.remove();
    }
    let at = old.firstChild;
    const dropNext = () => { const next = at.nextSibling; at.remove(); at = next; };
    for (const child of [...fresh.childNodes]) {
      const twin = child.id ? kept.get(child.id) : at && !at.id && at.nodeName === child.nodeName && at;
      while (twin && at !== twin && !at.id) dropNext();
      if (twin && twin === at) at = at.nextSibling;
      else old.insertBefore(twin || child, at);
      if (twin) merge(twin, child);
    }
    while (at) dropNext();
  }

  const fields = () => [...board.querySelectorAll("[data-draft]")];
  const marks = () => ({
    chat: byId("log")?.childElementCount + board.dataset.turn,
    unsent: new Map(fields().map((field) => [field, field.dataset.unsent])),
    question: byId("question"),
    screen: board.dataset.screen,
    part: board.dataset.part,
    rows: [...board.querySelectorAll("tbody tr")].map((row) => row.id).join(),
    notes: board.dataset.notes,
    focus: document.activeElement,
  });

  function restoreDrafts(before, posted) {
    for (const field of fields()) {
      if (!before.unsent.has(field)) field.value = recall(field.id) || field.value;
      const unsent = field.dataset.unsent;
      if (unsent && (posted || unsent !== before.unsent.get(field))) giveBack(field, unsent);
    }
    // A restart can drop a question that was waiting for its reply.
    const sent = JSON.parse(recall("sent"));
    if (!sent || board.dataset.pending || board.dataset.screen === "paused") return;
    remember("sent", null);
    if (sent.turn !== board.dataset.turn || byId("question") || !byId("ask")) return;
    giveBack(byId("ask"), sent.text);
    if (!byId("notice").textContent.trim()) {
      byId("notice").textContent = "Your message got no reply, and no turn was used. Please send it again.";
    }
  }

  function placeFocus(before) {
    const question = byId("question");
    if (question) {
      if (question !== before.question) question.focus();
    } else if (board.dataset.screen !== before.screen) {
      (byId("over") || byId("paused") || byId("pause")).focus();
    } else if (before.question && byId(opener)) {
      byId(opener).focus();
    } else if (!before.focus.isConnected) {
      byId("options-title")?.focus();
    } else if (before.focus !== document.activeElement) {
      before.focus.focus();
    }
  }

  function showPane(name) {
    page.dataset.pane = name;
    for (const button of board.querySelectorAll("[data-show]")) {
      button.setAttribute("aria-pressed", button.dataset.show === name);
    }
    scrollChat();
    hintAtColumns();
  }
  function scrollChat() {
    const log = byId("log");
    if (log) log.scrollTop = board.dataset.turn === "0" && !board.dataset.pending ? 0 : log.scrollHeight;
  }

  function hintAtColumns() {
    const listing = byId("listing");
    page.classList.toggle("more-columns", listing?.scrollWidth > listing?.clientWidth + 1);
  }

  function settle(before, posted) {
    drawnAt = performance.now();
    restoreDrafts(before, posted);
    if (board.dataset.screen !== before.screen) showPane(board.dataset.screen === "over" ? "chat" : page.dataset.pane || "chat");
    if (marks().chat !== before.chat) scrollChat();
    if (marks().rows !== before.rows) byId("listing")?.scrollTo({ top: 0 });
    if (board.dataset.part !== before.part) byId("listing")?.scrollTo({ left: 0 });
    hintAtColumns();
    if (board.dataset.notes !== before.notes) byId("known")?.scrollTo(0, byId("known").scrollHeight);
    clearTimeout(poll);
    if (board.dataset.pending) poll = setTimeout(refresh, 700);
    board.dispatchEvent(new Event("drawn"));
  }

  // reach keeps trying while the network or the server is down.
  async function reach(request) {
    for (let wait = 500; ; wait = Math.min(wait * 2, 5000)) {
      try {
        const response = await fetch("episode", { ...request, cache: "no-store", signal: AbortSignal.timeout?.(20000) });
        if (![429, 502, 503, 504].includes(response.status)) {
          const text = await response.text();
          byId("connection").textContent = "";
          return { response, text };
        }
      } catch { /* the line below tells them */ }
      const words = "You seem to be offline. Nothing is lost, and this page will keep trying.";
      if (byId("connection").textContent !== words) byId("connection").textContent = words;
      await sleep(wait);
    }
  }

  async function exchange(request, delivered) {
    const { response, text } = await reach(request);
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("board");
    if (fresh?.dataset.episode !== board.dataset.episode) {
      location.assign(response.ok ? response.url : "./");
      return;
    }
    delivered?.();
    const before = marks();
    merge(board, fresh);
    settle(before, request.method === "POST");
    placeFocus(before);
  }

  function enqueue(job) { queue = queue.then(job).catch(() => location.reload()); }
  function refresh() { enqueue(() => exchange({ method: "GET" })); }

  board.addEventListener("submit", (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(event.target));
    if (event.submitter?.name) body.set("do", event.submitter.value);
    if (board.dataset.screen === "playing") {
      body.set("thought", Math.round(Number(body.get("thought")) + performance.now() - drawnAt));
    }
    if (!byId("question")) opener = document.activeElement.id;
    const verb = body.get("do");
    const field = event.target.querySelector("[data-draft=once]");
    const text = field?.value;
    enqueue(() => {
      if (verb === "ask") remember("sent", JSON.stringify({ text: body.get("text"), turn: body.get("turn") }));
      return exchange({ method: "POST", body }, () => {
        if (field?.value.startsWith(text)) write(field, field.value.slice(text.length));
        if (verb.startsWith("unfilter:") && byId("typed") && [byId("typed").value.trim(), ""].includes(verb.slice(9))) {
          byId("typed").value = "";
        }
      });
    });
  });

  board.addEventListener("click", (event) => {
    // The second half of a double click must not land on whatever the first half brought up.
    if (event.detail > 1 && event.target.closest("#question, #over, #paused, .pick, #pause")) event.preventDefault();
    const pane = event.target.closest("[data-show]")?.dataset.show;
    if (pane) showPane(pane);
  });
  board.addEventListener("input", (event) => {
    if (event.target.dataset.draft) remember(event.target.id, event.target.value);
  });
  board.addEventListener("change", (event) => {
    if (event.target.tagName === "SELECT") event.target.form.requestSubmit();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      byId("cancel")?.click();
      const open = event.target.closest("details[open]");
      open?.querySelector("summary").focus();
      open?.removeAttribute("open");
    } else if (event.key === "Enter" && event.target.tagName === "TEXTAREA" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      if (!event.repeat) event.target.form.requestSubmit();
    }
  });
  document.addEventListener("click", (event) => {
    for (const open of board.querySelectorAll("details.popup[open]")) {
      if (!open.contains(event.target)) open.open = false;
    }
  });

  addEventListener("resize", hintAtColumns);

  // Another tab may have played or paused meanwhile.
  document.addEventListener("visibilitychange", () => { if (!document.hidden) refresh(); });
  addEventListener("pageshow", (event) => { if (event.persisted) refresh(); });
  addEventListener("pagehide", () => {
    const body = new URLSearchParams(new FormData(byId("stamp")));
    navigator.sendBeacon("leave", body);
  });

  // At this address, a reload after the last turn still shows its reply.
  history.replaceState(null, "", "episode");
  page.classList.add("scripted");
  settle({ unsent: new Map() }, true);
})();
