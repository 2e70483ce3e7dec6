import { html, raw } from "hono/html";

const STYLE = `
  :root { color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif }
  main { max-width: 30rem; margin: 12vh auto; padding: 0 1rem }
  aside { padding: .5rem .8rem; border-radius: .4rem; background: #fde68a; color: #422006; font-size: .85rem }
  input { box-sizing: border-box; width: 100%; margin: .4rem 0 1rem; padding: .5rem; font: 1.8rem ui-monospace, monospace; text-align: center }
  button { margin-right: .5rem; padding: .55rem 1.4rem; border: 1px solid #888; border-radius: .4rem; font: inherit; cursor: pointer }
  button[value=approve] { border-color: #15803d; background: #15803d; color: white }`;

export function page(title: string, body: unknown) {
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${title}</title><style>${raw(STYLE)}</style>
<main><aside>pentestctl sandbox: a local simulation, not a real platform</aside><h1>${title}</h1>${body}</main></html>`;
}

export const notePage = (title: string, text: string) => page(title, html`<p>${text}</p>`);
