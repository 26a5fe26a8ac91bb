-- The attacker's weapon. Spring measures range between centres, and one frame stands for a tick.
local pair = VFS.Include("pair.lua")

return {
  gun = {
    name = "gun",
    weaponType = "EmgCannon",
    turret = true,
    range = pair.max_range + pair.target_radius + 0.001, -- the far end is included
    cylinderTargeting = 128,
    heightBoostFactor = 0,
    heightMod = 0,
    reloadTime = (pair.cooldown + 0.25) / 30, -- Spring rounds down to whole frames
    burstRate = 0, -- or no reload is shorter than three frames
    weaponVelocity = math.max(600, pair.max_range),
    impactOnly = true,
    areaOfEffect = 1,
    craterMult = 0,
    craterBoost = 0,
    impulseFactor = 0,
    impulseBoost = 0,
    avoidFriendly = false,
    avoidGround = false,
    collideFriendly = false,
    collideGround = false,
    explosionGenerator = "custom:none",
    damage = { default = (pair.damage_low + pair.damage_high) / 2 },
  },
}
