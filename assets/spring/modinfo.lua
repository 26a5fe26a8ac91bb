-- The small game that the lab plays on Spring. The lab adds pair.lua and job.txt for each launch.
return {
  name = "Fogline Lab",
  shortname = "foglab",
  version = "1",
  modtype = 1,
  depend = { "Spring content v1", "Spring Cursors" },
}
