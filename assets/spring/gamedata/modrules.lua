-- No bonus for flanking or experience, and coarse sight maps, as the lab spots for the attacker.
return {
  flankingBonus = { defaultMode = 0 },
  experience = { experienceMult = 0 },
  sensors = { los = { losMipLevel = 4, airMipLevel = 4, radarMipLevel = 4 } },
}
