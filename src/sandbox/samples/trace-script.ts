// What the agents of every scan do, in order. It names no host, as all business units of a scan can read it.

export const AGENTS = [
  { id: "agent_root", name: "Coordinator", task: "Plan the pentest and hand out its parts", parent_id: null },
  { id: "agent_recon", name: "Reconnaissance", task: "Map and probe the routes", parent_id: "agent_root" },
  {
    id: "agent_auth",
    name: "Authentication",
    task: "Test logins and access control",
    parent_id: "agent_root",
  },
] as const;

export type Agent = (typeof AGENTS)[number];

export interface Action {
  agent: Agent["id"];
  kind: "tool_call" | "tool_result" | "finding" | "message";
  tool_name?: string;
  args?: object;
  result?: string;
  content?: string;
  finding?: { id: string; title: string; severity: string };
}

const says = (agent: Agent["id"], content: string): Action => ({ agent, kind: "message", content });

const uses = (agent: Agent["id"], tool_name: string, args: object, result: string): Action[] => [
  { agent, kind: "tool_call", tool_name, args },
  { agent, kind: "tool_result", tool_name, result },
];

const probes = (agent: Agent["id"], status: string, paths: string): Action[] =>
  paths.split(" ").flatMap((path) => uses(agent, "http_request", { method: "GET", path }, status));

const PASSWORD = "made-up-Tr0ub4dor";
const SITEMAP = Array.from({ length: 120 }, (_, index) => `200 /products/${1000 + index}`).join("\n");

export const SCRIPT: Action[] = [
  says("agent_root", "I will map the target first, and test its logins alongside."),
  ...uses("agent_root", "create_agent", { name: "Reconnaissance" }, "Started agent_recon"),
  ...uses("agent_recon", "crawl", { path: "/", depth: 3 }, SITEMAP),
  ...uses("agent_root", "create_agent", { name: "Authentication" }, "Started agent_auth"),
  ...uses(
    "agent_auth",
    "browser_login",
    { path: "/login", username: "shopper@acme.example", password: PASSWORD },
    `Signed in as shopper@acme.example with the password ${PASSWORD}`,
  ),
  ...probes(
    "agent_recon",
    "200 OK",
    "/robots.txt /sitemap.xml /login /signup /search /cart /api/reviews /health",
  ),
  ...probes("agent_auth", "200 OK", "/account /api/orders/90210"),
  ...probes(
    "agent_recon",
    "404 Not Found",
    "/.env /.git/config /backup.zip /debug /graphql /swagger.json /v1",
  ),
  says("agent_root", "The public routes are mapped. Those behind the login are next."),
  ...probes("agent_auth", "403 Forbidden", "/admin /api/users"),
  ...probes(
    "agent_recon",
    "401 Unauthorized",
    "/account /checkout /api/orders /api/me /api/export /v2/invoices",
  ),
  says("agent_auth", "Logins and access control are covered."),
  says("agent_root", "All agents have reported. I am writing up the results."),
];
