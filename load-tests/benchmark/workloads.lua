-- The requests of each workload, for wrk. Arguments: workload, products, random seed.
-- Prints "answers a second, median ms, p99 ms, unexpected answers", where only expected answers count.

local USUAL_CART, LARGEST_CART = 13, 1114
local DEAL_ITEMS = 10000
local random, format = math.random, string.format
local products, seed

-- The chance of rank n falls as 1/n, so 1% of 100,000 products get 60% of the reads.
local function skewed(count) return math.floor((count + 1) ^ random()) end

local function get(path, headers)
  return "GET " .. path .. " HTTP/1.1\r\nHost: localhost\r\n" .. (headers or "") .. "\r\n"
end

local function send(method, path, token, body, headers)
  return format("%s %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s"
    .. "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", method, path, token, headers or "", #body, body)
end

-- Draws from requests that are built beforehand, so that wrk has time to spare.
local function drawn(count, draw, build)
  local requests = {}
  for n = 1, count do requests[n] = build(n) end
  return function() return requests[draw(count)] end
end

local function read(n) return get("/v1/products/load-" .. n) end

local admin, checkout = os.getenv("LEVEE_TOKEN"), os.getenv("CHECKOUT_TOKEN")
local description = string.rep("A product made for load tests. ", 7)

local function write(n)
  return send("PUT", "/v1/products/load-" .. n, admin, format(
    '{"name":"Product number %d","description":"%s","category":"load-%d","price":%d,"currency":"GBP"}',
    n, description, math.floor((n - 1) / 100) + 1, random(1000, 9999)))
end

local function line(n, more) return format('{"productId":"load-%d","quantity":1%s}', n, more or "") end

local function reserve(lines)
  return send("POST", "/v1/reservations", checkout, format('{"userId":"load-%d","lines":[%s]}', random(10000), lines),
    format("Idempotency-Key: %08x%08x-%s\r\n", random(0x7fffffff), random(0x7fffffff), seed))
end

local function read_several(ids) return get("/v1/products?id=load-" .. table.concat(ids, "&id=load-")) end

-- Sends requests 1 to count, with some to spare for those in flight, and ends the process.
local function sweep(count, build)
  local n, answers = 0, 0
  response = function()
    answers = answers + 1
    if answers > count + 64 then os.exit(0) end
  end
  return function()
    n = n % count + 1
    return build(n)
  end
end

local workloads = {}

function workloads.skewed() return drawn(products, skewed, read) end

function workloads.uniform() return drawn(products, random, read) end

function workloads.fill() return sweep(products, read) end

function workloads.fill_in_batches()
  return sweep(products / 100, function(batch)
    local ids = {}
    for n = 1, 100 do ids[n] = (batch - 1) * 100 + n end
    return read_several(ids)
  end)
end

function workloads.users()
  local tokens = {}
  for token in io.lines(os.getenv("USER_TOKENS")) do tokens[#tokens + 1] = token end
  return drawn(#tokens, random, function(n) return get("/v1/users/load-" .. n, "Authorization: Bearer " .. tokens[n] .. "\r\n") end)
end

-- wrk counts all statuses from 400 up together, so this one looks at each answer itself.
function workloads.unknown()
  unexpected = 0
  response = function(status) if status ~= 404 then unexpected = unexpected + 1 end end
  return function() return read("x" .. random(0x7fffffff)) end
end

function workloads.strangers()
  return function()
    local ids = {}
    for n = 1, 100 do ids[n] = "x" .. random(0x7fffffff) end
    return read_several(ids)
  end
end

function workloads.several()
  return drawn(2000, random, function()
    local ids, seen = {}, {}
    while #ids < 50 do
      local n = skewed(products)
      if not seen[n] then seen[n], ids[#ids + 1] = true, n end
    end
    return read_several(ids)
  end)
end

function workloads.category()
  return drawn(products / 100, skewed, function(n) return get("/v1/products?limit=50&category=load-" .. n) end)
end

function workloads.deals()
  return drawn(DEAL_ITEMS / 20, skewed, function(n) return get("/v1/deals?size=20&page=" .. n) end)
end

function workloads.buyers()
  delay = function() return 20 end
  return function() return reserve(line(skewed(DEAL_ITEMS), ',"deal":true')) end
end

function workloads.mixed()
  local next_read = workloads.skewed()
  return function() return random() < 0.05 and write(skewed(products)) or next_read() end
end

function workloads.write() return function() return write(random(products)) end end

function workloads.hot() return function() return reserve(line(1)) end end

function workloads.spread() return function() return reserve(line(random(products))) end end

-- Shares no product with the largest cart, so any wait beside it is the service's doing.
function workloads.alone() return function() return reserve(line(random(LARGEST_CART + 1, products))) end end

function workloads.basket()
  return function()
    local lines, first = {}, random(products)
    for n = 1, USUAL_CART do lines[n] = line((first + n * 7919) % products + 1) end
    return reserve(table.concat(lines, ","))
  end
end

function workloads.cart()
  local lines = {}
  for n = 1, LARGEST_CART do lines[n] = line(n) end
  lines = table.concat(lines, ",")
  return function() return reserve(lines) end
end

local threads, ports = {}, {}
for port in os.getenv("PORTS"):gmatch("%d+") do ports[#ports + 1] = port end

-- Each pod has a thread of its own.
function setup(thread)
  threads[#threads + 1] = thread
  thread.addr = wrk.lookup("127.0.0.1", ports[#threads])[1]
  thread:set("number", #threads)
end

function init(args)
  products, seed = tonumber(args[2]), args[3] + number
  math.randomseed(seed)
  request = workloads[args[1]]()
end

function done(summary, latency)
  local errors = summary.errors
  local wrong = threads[1]:get("unexpected") or errors.status
  print(format("result %.1f %.3f %.3f %d", (summary.requests - wrong) / summary.duration * 1e6,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    wrong + errors.connect + errors.read + errors.write + errors.timeout))
end
