import { createHash, generateKeyPairSync } from "node:crypto";

// Made-up secrets. They are built at run time, so that no scanner takes this project for a leak.

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const [ANY, HEX, UPPER, DIGITS] = [
  `${LETTERS}0123456789`,
  "0123456789abcdef",
  "ABCDEFGHJK234567",
  "0123456789",
];

let count = 0;

/** The same in every run. */
export function noise(length, alphabet = ANY) {
  const bytes = createHash("shake256", { outputLength: length }).update(`${count++}`).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const alone = (...parts) => ({ secret: parts.join(""), line: `use("${parts.join("")}");` });
const within = (before, secret, after = "") => ({ secret, line: `${before}${secret}${after}` });

/** Each kind's secret, and a line of code that has it. */
export const SECRETS = {
  awsId: alone("AK", "IA", noise(16, UPPER)),
  awsKey: within('aws_secret_access_key = "', noise(40), '";'),
  github: alone("gh", "p_", noise(36)),
  githubFine: alone("github", "_pat_", noise(82)),
  gitlab: alone("gl", "pat-", noise(20)),
  slack: alone("xo", "xb-", noise(12, DIGITS), "-", noise(24)),
  slackHook: within(
    `use("https://hooks.${"slack"}.com/services/T${noise(8, UPPER)}/B${noise(8, UPPER)}/`,
    noise(24),
    '");',
  ),
  npm: alone("np", "m_", noise(36)),
  pypi: alone("py", "pi-AgE", noise(70)),
  openai: alone("sk", "-", noise(20), "T3Blbk", "FJ", noise(20)),
  anthropic: alone("sk-", "ant-api03-", noise(93), "AA"),
  sendgrid: alone("SG", ".", noise(22), ".", noise(43)),
  shopify: alone("shp", "at_", noise(32, HEX)),
  linear: alone("lin", "_api_", noise(40)),
  stripe: alone("sk", "_live_", noise(24)),
  webhook: alone("wh", "sec_", noise(32)),
  google: alone("AI", "za", noise(35)),
  googleClient: alone("GOC", "SPX-", noise(28)),
  twilio: alone("S", "K", noise(32, HEX)),
  vault: alone("hv", "s.", noise(90)),
  huggingFace: alone("h", "f_", noise(34, LETTERS)),
  digitalOcean: alone("do", "p_v1_", noise(64, HEX)),
  mailgun: alone("ke", "y-", noise(32, HEX)),
  jwt: alone(encoded({ alg: "HS256" }), ".", encoded({ sub: "1234567890" }), ".", noise(43)),
  azure: within('use("AccountName=shop;AccountKey=', `${noise(86)}==`, ';EndpointSuffix=x");'),
  postgres: within('use("postgres://app:', noise(16), '@db.internal/shop"),next();'),
  mongo: within('use("mongodb+srv://app:', noise(12, LETTERS), '@db.internal/shop");'),
  redis: within('use("redis://:', `7a${noise(14)}`, '@cache.internal:6379");'),
  basic: within('use("https://deploy:', noise(16), '@git.internal.example/a");'),
  rails: within("secret_key_base: ", noise(64, HEX)),
  typed: within('const apiKey: string = "', noise(32), '";'),
  indexed: within("config['secret'] = '", noise(32), "'"),
  defined: within("define('API_KEY', '", noise(32), "');"),
  escaped: within('body = "{\\"token\\":\\"', noise(32), '\\"}";'),
  fallback: within("const key = process.env.JWT_SECRET || '", noise(32), "';"),
  attribute: within('<add key="ApiKey" value="', noise(32), '"/>'),
  bytes: within("app.secret_key = b'", noise(32), "'"),
  django: within("SECRET_KEY = '", `*!${noise(16, HEX)}^%${noise(30)}`, "'"),
  assigned: within("const DATADOG_API_KEY = '", noise(32, HEX), "';"),
};

export function privateKey(type = "rsa") {
  const options = { modulusLength: 1024, namedCurve: "P-256" };
  return generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
}
