-- Does the job in job.txt, and prints the answers in lines that begin with LAB.
--
-- A survey has "x z" on each line. Otherwise a line is one run, "x z" and three seeds, and the
-- runs take turns in square lanes that cover the map.
function gadget:GetInfo()
  return { name = "Lab", layer = 0, enabled = true }
end

if not gadgetHandler:IsSyncedCode() then
  return false
end

local pair = VFS.Include("pair.lua")
local lines = VFS.LoadFile("job.txt"):gmatch("[^\n]+")
local RAISED = 4 -- units stand just above the ground, so that level shots clear it
local FLIGHT = 120 -- frames allowed for a shot to land, beyond the reload

local started = 0
local free = {} -- lanes that wait for a run
local runs = {} -- by their target's id
local busy = 0

local function say(...)
  Spring.Echo("LAB " .. table.concat({ ... }, " "))
end

local function place(name, x, z, team, radius)
  local y = Spring.GetGroundHeight(x, z) + RAISED
  local id = Spring.CreateUnit(name, x, y, z, 0, team)
  Spring.MoveCtrl.Enable(id) -- or it snaps to the building grid
  Spring.MoveCtrl.SetPosition(id, x, y, z)
  Spring.SetUnitRadiusAndHeight(id, radius, radius)
  Spring.SetUnitMidAndAimPos(id, 0, 0, 0, 0, 0, 0, true)
  return id
end

-- Wichmann and Hill's generator, whose products stay exact in Spring's 32-bit numbers. Each run
-- has its own, so a run does not depend on those that share its map.
local function roll(run)
  run.a, run.b, run.c = run.a * 171 % 30269, run.b * 172 % 30307, run.c * 170 % 30323
  return (run.a / 30269 + run.b / 30307 + run.c / 30323) % 1
end

local function start(lane, line, frame)
  local x, z, a, b, c = line:match("(%S+) (%S+) (%S+) (%S+) (%S+)")
  x, z = tonumber(x), tonumber(z)
  local left, top = math.floor(lane.x - x / 2), math.floor(lane.z - z / 2)
  local run = { number = started, lane = lane, ordered = frame, heard = frame, hits = {} }
  run.a, run.b, run.c = tonumber(a), tonumber(b), tonumber(c)
  run.x, run.z = left + x, top + z
  run.target = place("target", left, top, 1, pair.target_radius)
  run.attacker = place("attacker", run.x, run.z, 0, pair.attacker_radius)
  run.reach = Spring.GetUnitSeparation(run.attacker, run.target, true) - pair.target_radius
  Spring.SetUnitLosMask(run.target, 0, 15) -- the spotter
  Spring.SetUnitLosState(run.target, 0, 15)
  Spring.GiveOrderToUnit(run.attacker, CMD.ATTACK, { run.target }, 0)
  runs[run.target], lane.run = run, run
  started, busy = started + 1, busy + 1
end

local function finish(run, fell)
  local x, _, z = Spring.GetUnitPosition(run.attacker)
  local stayed = math.abs(x - run.x) + math.abs(z - run.z) < 0.01
  for first = 1, #run.hits, 50 do
    say("hits", run.number, table.concat(run.hits, " ", first, math.min(first + 49, #run.hits)))
  end
  say("run", run.number, fell and stayed and 1 or 0, Spring.GetGameFrame() - run.ordered)
  runs[run.target], run.lane.run = nil, nil
  run.lane.leftovers = { run.attacker, not fell and run.target or nil }
  free[#free + 1] = run.lane
  busy = busy - 1
end

local function survey(attacker)
  local ax, y, az = Spring.GetUnitPosition(attacker)
  local nearest = pair.target_radius + math.max(Spring.GetUnitRadius(attacker), pair.min_range)
  local marks, row = {}, 0
  for line in lines do
    local x, z = line:match("(%S+) (%S+)")
    x, z = tonumber(x), tonumber(z)
    local fits = x * x + z * z >= nearest * nearest
    marks[#marks + 1] = fits and Spring.GetUnitWeaponTestRange(attacker, 1, ax - x, y, az - z)
        and "1" or "0"
    if #marks == 500 then
      say("valid", row, table.concat(marks))
      marks, row = {}, row + 1
    end
  end
  say("valid", row, table.concat(marks))
end

local lanes = {}
local surveyor, done

function gadget:Initialize()
  local across = math.floor(Game.mapSizeX / pair.lane)
  for index = 0, across * across - 1 do
    local column, row = index % across, math.floor(index / across)
    lanes[#lanes + 1] = { x = (column + 0.5) * pair.lane, z = (row + 0.5) * pair.lane }
    free[#free + 1] = lanes[#lanes]
  end
end

local function conclude()
  done = true
  say("done")
end

function gadget:GameFrame(frame)
  if done or frame < 1 then
    return
  elseif pair.survey then
    local middle = Game.mapSizeX / 2
    surveyor = surveyor or place("attacker", middle, middle, 0, pair.attacker_radius)
    if frame == 32 then -- by now the weapon knows where it is
      survey(surveyor)
      conclude()
    end
    return
  end
  if frame % 300 == 0 then
    Spring.Echo("Lab at frame " .. frame) -- a sign of life
  end
  if frame % 30 == 0 then
    for _, lane in ipairs(lanes) do
      if lane.run and frame - lane.run.heard > pair.cooldown + FLIGHT then
        finish(lane.run, false)
      end
    end
  end
  local waiting = free
  free = {}
  for _, lane in ipairs(waiting) do
    if lane.leftovers then -- cleared now, and used again in the next frame
      for _, id in ipairs(lane.leftovers) do
        Spring.DestroyUnit(id, false, true)
      end
      lane.leftovers = nil
      free[#free + 1] = lane
    else
      local line = lines()
      if line then
        start(lane, line, frame)
      end
    end
  end
  if busy == 0 and #free == 0 then
    conclude()
  end
end

-- Spring has no damage roll and no minimum range, so the game's rules add them as a hit lands.
function gadget:UnitPreDamaged(id, _, _, _, _, _, _, attacker)
  local run = runs[id]
  if not run or attacker ~= run.attacker or run.reach < pair.min_range - 0.01 then
    return 0, 0
  end
  local damage = pair.damage_low + (pair.damage_high - pair.damage_low) * roll(run)
  run.landing = true
  return damage * math.max(0, 1 - pair.falloff * run.reach / math.max(pair.max_range, 0.01)), 0
end

function gadget:UnitDamaged(id, _, _, damage)
  local run = runs[id]
  if run and run.landing then
    run.landing, run.heard = false, Spring.GetGameFrame()
    run.hits[#run.hits + 1] = string.format("%d %.7f", run.heard - run.ordered, damage)
    if #run.hits >= pair.shot_limit and Spring.GetUnitHealth(id) > 0 then
      finish(run, false)
    end
  end
end

function gadget:UnitDestroyed(id)
  if runs[id] then
    finish(runs[id], true)
  end
end
