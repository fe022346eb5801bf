// Lets tests/e2e/browser.py drive Chromium: one JSON request a line on stdin, one JSON answer a line on stdout.

import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.argv[2], args: ["--disable-gpu", "--disable-quic"] });
let page;
let incidents;

async function open(url, options) {
  await page?.context().close();
  page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  page.setDefaultTimeout(30_000);
  incidents = [];
  page.on("request", (request) => request.url() === url.split("#")[0] || incidents.push(`request: ${request.url()}`));
  page.on("pageerror", (error) => incidents.push(`error: ${error.stack}`));
  page.on("console", (message) => message.type() === "error" && incidents.push(`console: ${message.text()}`));
  page.on("dialog", (dialog) => {
    incidents.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url);
}

/** Waits until the page has drawn all that it has to. */
function settle() {
  return page.evaluate(async () => {
    do await new Promise(requestAnimationFrame);
    while (document.querySelector("[aria-busy=true]"));
  });
}

async function perform({ target, method, args }) {
  if (method === "incidents") return incidents;
  const subject = () => ({ page, mouse: page.mouse, keyboard: page.keyboard })[target] ?? page.locator(target);
  const result = await (method === "open" ? open(...args) : subject()[method](...args));
  await settle();
  return result;
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await perform(JSON.parse(line)).then(
    (result) => ({ result: result ?? null }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(answer));
}
await browser.close();
