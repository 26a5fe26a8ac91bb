-- The attacker and its target, from their Fogline types. Neither moves during a run.
local pair = VFS.Include("pair.lua")

local function unit(name, radius, hp)
  local diameter = 2 * radius
  return {
    name = name,
    objectName = "pyramid.obj",
    script = "turret.lua",
    category = "ALL",
    maxDamage = hp,
    footprintX = 1,
    footprintZ = 1,
    sightDistance = 1,
    levelGround = false,
    collisionVolumeType = "sphere",
    collisionVolumeScales = diameter .. " " .. diameter .. " " .. diameter,
  }
end

local attacker = unit("attacker", pair.attacker_radius, pair.attacker_hp)
attacker.canAttack = true
attacker.fireState = 0 -- it shoots at what it is ordered to, never into another lane
attacker.weapons = { { name = "gun" } }

return { attacker = attacker, target = unit("target", pair.target_radius, pair.target_hp) }
