-- A turret that is always aimed.
function script.QueryWeapon() return 1 end
function script.AimFromWeapon() return 1 end
function script.AimWeapon() return true end
function script.Killed() return 0 end
