// Uses each function as a game would, and then wrongly.
#include "support.h"

// 20 x 20 metres, level, under 0.3 m of a soil.
static TroddenGround *budgeted(TroddenSoil soil, double mebibytes) {
  TroddenTerrain terrain;
  TroddenLayer layer;
  TroddenGround *ground;
  OK(trodden_terrain_init(&terrain, sizeof terrain));
  OK(trodden_layer_init(&layer, sizeof layer));
  terrain.width = terrain.length = 20, terrain.memory_budget_mb = mebibytes;
  layer.soil = soil, layer.depth = 0.3f;
  OK(trodden_ground_new(&terrain, &layer, 1, NULL, 0, NULL, 0, &ground));
  return ground;
}

static TroddenGround *level(TroddenSoil soil) { return budgeted(soil, 256); }

static TroddenContact disc(double x, double z) {
  TroddenContact contact;
  OK(trodden_contact_init(&contact, sizeof contact));
  contact.position = *AT(x, 0, z);
  contact.has_depth = 1, contact.depth = 0.1f;
  return contact;
}

static void press(TroddenGround *ground, TroddenContact contact) {
  OK(trodden_ground_press(ground, &contact, 1));
  OK(trodden_ground_tick(ground, NULL));
}

static TroddenProbe probe(const TroddenGround *ground, double x, double z) {
  TroddenProbe probe = {.struct_size = sizeof probe};
  OK(trodden_ground_probe(ground, AT(x, 0, z), &probe));
  return probe;
}

static uint64_t hash(TroddenGround *ground) {
  uint64_t hash;
  OK(trodden_ground_hash(ground, &hash));
  return hash;
}

static void builds_a_terrain(void) {
  TroddenTerrain terrain;
  TroddenLayer layers[5];
  TroddenGround *ground;
  OK(trodden_terrain_init(&terrain, sizeof terrain));
  for (int i = 0; i < 5; i++) OK(trodden_layer_init(&layers[i], sizeof *layers));
  layers[0].soil = TRODDEN_SOIL_HARD, layers[4].soil = TRODDEN_SOIL_MUD;
  terrain.width = 40, terrain.length = 20, terrain.columns = 3, terrain.rows = 2;
  terrain.paint_columns = terrain.paint_rows = 2;
  // y = x / 20 + z / 10 + 2. It is hard at -z, and mud at +z.
  float heights[] = {0, 1, 2, 2, 3, 4}, paint[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  FAILS(trodden_ground_new(&terrain, layers, 5, heights, 5, paint, 20, &ground), INVALID, "heights is 5, expected 6");
  FAILS(trodden_ground_new(&terrain, layers, 5, heights, 6, paint, 16, &ground), INVALID, "paint is 16, expected 20");
  FAILS(trodden_ground_new(&terrain, layers, 5, NULL, 6, paint, 20, &ground), INVALID, "heights is NULL");
  FAILS(trodden_ground_new(&terrain, NULL, 0, heights, 6, NULL, 0, &ground), INVALID, "layers");
  CHECK(ground == NULL);
  OK(trodden_ground_new(&terrain, layers, 5, heights, 6, paint, 20, &ground));
  CHECK(probe(ground, 10, -10).soil == TRODDEN_SOIL_HARD && probe(ground, 10, 10).soil == TRODDEN_SOIL_MUD);
  NEAR(probe(ground, 10, -10).position.y, 1.5, 1e-5);
  NEAR(probe(ground, 10, 10).position.y, 3.75, 1e-5);
  CHECK(!probe(ground, 21, 0).is_found);

  OK(trodden_ground_move(ground, AT(100, 5, 0)));
  TroddenInfo info = {.struct_size = sizeof info};
  OK(trodden_ground_info(ground, &info));
  CHECK(info.width == 40 && info.length == 20 && info.position.x == 100 && info.is_terrain && info.tick_rate == 60);
  OK(trodden_ground_heights(ground, AT(80, 0, -10), AT(120, 0, 10), 3, 2, heights, 6));
  NEAR(heights[1], 6, 1e-5);
  NEAR(heights[5], 9.25, 1e-5);
  FAILS(trodden_ground_heights(ground, AT(0, 0, 0), AT(1, 0, 1), 3, 3, heights, 6), INVALID, "expected 9");
  trodden_ground_free(ground);

  for (TroddenSoil soil = TRODDEN_SOIL_SNOW; soil <= TRODDEN_SOIL_MUD; soil++) {
    CHECK(probe(ground = level(soil), 0, 0).soil == soil);
    trodden_ground_free(ground);
  }
}

static void presses_and_asks(void) {
  TroddenGround *ground = level(TRODDEN_SOIL_SNOW);
  TroddenContact load = disc(1, 2);
  load.has_depth = 0, load.mass = 50;
  press(ground, load);
  // Bekker's law, with snow's constants from docs/physics.md.
  double kilopascals = 50 * 9.81 / (3.14159 * 0.15 * 0.15) / 1000;
  double sinkage = pow(kilopascals / (4.37 / 0.3 + 196.72), 1 / 1.6);
  NEAR(probe(ground, 1, 2).offset, -sinkage, 0.003);
  CHECK(probe(ground, 1, 2).trail > 0.9f && probe(ground, 2, 1).offset == 0);

  TroddenProbe hit = {.struct_size = sizeof hit};
  OK(trodden_ground_raycast(ground, AT(1, 5, 2), AT(0, -3, 0), INFINITY, &hit));
  NEAR(hit.position.y, 0.3 - sinkage, 0.003);
  OK(trodden_ground_raycast(ground, AT(1, 5, 2), AT(0, -3, 0), 4, &hit));
  CHECK(!hit.is_found);
  TroddenFoothold foothold = {.struct_size = sizeof foothold};
  OK(trodden_ground_foothold(ground, AT(5, 0.3, 5), AT(0, 0, -1), 80, &foothold));
  CHECK(foothold.is_found && foothold.sinkage > 0.1f && foothold.pace < 1);
  NEAR(foothold.gap, foothold.sinkage, 1e-4);

  TroddenContact both[] = {disc(-3, 0), disc(3, 0)};
  both[0].sweep = *AT(0, 0, 2);
  both[1].action = TRODDEN_ACTION_HEAP, both[1].volume = 0.02f;
  OK(trodden_ground_press(ground, both, 2));
  TroddenContact foot = disc(0, -4);
  foot.shape = TRODDEN_SHAPE_LEFT_BOOT;
  OK(trodden_ground_step(ground, &foot, AT(0, 0, -2.6)));
  OK(trodden_ground_tick(ground, NULL));
  NEAR(probe(ground, -3, -1).offset, -0.1, 0.002);
  CHECK(probe(ground, 3, 0).offset > 0.1f);
  // The toe's scuff lies past the boot, which ends 0.16 m from its middle.
  CHECK(probe(ground, 0, -4.2).offset < -0.005f);

  TroddenWeather weather, now = {.struct_size = sizeof now};
  OK(trodden_weather_init(&weather, sizeof weather));
  weather.snowfall = 0.6f;
  OK(trodden_ground_set_weather(ground, &weather));
  for (int i = 0; i < 5; i++) OK(trodden_ground_tick(ground, NULL));
  OK(trodden_ground_weather(ground, &now));
  CHECK(memcmp(&now, &weather, sizeof now) == 0);
  NEAR(probe(ground, -3, -1).offset, -0.1 + 0.6 * 5 / 60, 0.002);

  OK(trodden_ground_reset(ground));
  OK(trodden_ground_tick(ground, NULL));
  CHECK(probe(ground, -3, -1).offset == 0);
  trodden_ground_free(ground);
}

static void grips(void) {
  TroddenGround *ground = level(TRODDEN_SOIL_SAND);
  TroddenTraction *traction;
  TroddenHull tyre;
  TroddenBody wheel;
  TroddenForces forces = {.struct_size = sizeof forces};
  float gap;
  OK(trodden_traction_new(&traction));
  OK(trodden_hull_init(&tyre, sizeof tyre));
  OK(trodden_body_init(&wheel, sizeof wheel));
  FAILS(trodden_traction_sense(traction, ground, &tyre, NULL), INVALID, "size");
  FAILS(trodden_traction_step(traction, &wheel, 0.01f, &forces), INVALID, "mass");
  tyre.radius = 0.4f, tyre.width = 0.3f, tyre.position.y = 9;
  OK(trodden_traction_sense(traction, ground, &tyre, &gap));
  CHECK(isinf(gap));

  // It goes along -z at 2 m/s, and its rim at 2.4.
  tyre.position.y = 0.7, wheel.mass = 375, wheel.inertia_x = 2;
  wheel.velocity.z = -2, wheel.angular_velocity.x = -6;
  for (int i = 0; i < 40; i++) {
    tyre.position.z -= 2.0 / 60;
    OK(trodden_traction_sense(traction, ground, &tyre, &gap));
    tyre.position.y -= (double)gap;
    OK(trodden_traction_carry(traction, &wheel, 3680, 1.0f / 60, &forces));
    OK(trodden_traction_press(traction, ground));
    OK(trodden_ground_tick(ground, NULL));
  }
  // Sand holds no more than the load times the tangent of 28 degrees, and a little by cohesion.
  CHECK(forces.pull > 300 && forces.pull < 2100 && forces.torque > 400);
  NEAR(forces.force.z, -forces.pull, 1);
  CHECK(probe(ground, 0, -0.7).offset < -0.02f);

  // A crate that is dropped comes to rest with the soil bearing its weight.
  tyre.solid = TRODDEN_SOLID_BOX, tyre.width = tyre.height = tyre.length = 0.5f, tyre.position = *AT(5, 0.56, 5);
  wheel.velocity = wheel.angular_velocity = *AT(0, 0, 0);
  for (int i = 0; i < 480; i++) {
    OK(trodden_traction_sense(traction, ground, &tyre, NULL));
    OK(trodden_traction_step(traction, &wheel, 1.0f / 240, &forces));
    wheel.velocity.y += (forces.force.y / 375 - 9.81) / 240;
    tyre.position.y += wheel.velocity.y / 240;
  }
  NEAR(forces.support, 375 * 9.81, 20);
  trodden_traction_free(traction);
  trodden_ground_free(ground);
}

static void shares_and_saves(void) {
  TroddenGround *server = level(TRODDEN_SOIL_SNOW), *client = level(TRODDEN_SOIL_SNOW), *other = level(TRODDEN_SOIL_MUD);
  TroddenContact contact = disc(0, 0);
  TroddenBytes *input, *tick, *save;
  press(server, disc(2, 2));
  OK(trodden_ground_save(server, &save));
  FAILS(trodden_ground_load(client, BYTES(save) - 1), UNREADABLE, "");
  FAILS(trodden_ground_load(other, BYTES(save)), MISMATCH, "");
  OK(trodden_ground_load_anyway(other, BYTES(save)));
  OK(trodden_ground_load(client, BYTES(save)));

  OK(trodden_ground_reset(client));
  OK(trodden_ground_press(client, &contact, 1));
  OK(trodden_ground_take_input(client, &input));
  OK(trodden_ground_queue_input(server, BYTES(input)));
  OK(trodden_ground_tick(server, &tick));
  CHECK(hash(client) == hash(other) && hash(client) != hash(server));
  OK(trodden_ground_apply(client, BYTES(tick)));
  CHECK(hash(client) == hash(server) && probe(client, 0, 0).offset < -0.09f && probe(client, 2, 2).offset < -0.09f);
  FAILS(trodden_ground_apply(client, BYTES(tick)), MISMATCH, "tick");
  FAILS(trodden_ground_apply(client, NULL, 0), UNREADABLE, "");

  trodden_bytes_free(input), trodden_bytes_free(tick), trodden_bytes_free(save);
  trodden_ground_free(server), trodden_ground_free(client), trodden_ground_free(other);
}

static void loads_from_memory(void) {
  const char text[] = "terrain = { heightmap = '../hill.r8', size = 8, height_range = [0, 2] }\n"
                      "layer = [{ name = 'snow', soil = 'snow' }]\n"
                      "stamp = [{ at = [1, 1], depth = 0.1 }, { at = [99, 0] }]";
  uint8_t hill[33 * 33];
  memset(hill, 255, sizeof hill);
  TroddenFiles *files;
  TroddenScene *scene;
  TroddenGround *grounds[2];
  TroddenBytes *warnings;
  size_t count;
  OK(trodden_files_new(&files));
  OK(trodden_files_add(files, "level/schn\xc3\xa9.toml", (const uint8_t *)text, strlen(text)));
  FAILS(trodden_scene_load("level/schn\xc3\xa9.toml", files, &scene), FILE, "schn\xc3\xa9.toml:1: ");
  FAILS(trodden_scene_load("\xff", files, &scene), INVALID, "UTF-8");
  OK(trodden_files_add(files, "hill.r8", hill, sizeof hill));
  OK(trodden_scene_load("level/schn\xc3\xa9.toml", files, &scene));
  trodden_files_free(files);
  OK(trodden_scene_warnings(scene, &warnings));
  CHECK(memchr(trodden_bytes_data(warnings), '\n', trodden_bytes_length(warnings)));
  trodden_bytes_free(warnings);

  OK(trodden_scene_ground_count(scene, &count));
  FAILS(trodden_scene_grounds(scene, grounds, 2), INVALID, "grounds is 2, expected 1");
  OK(trodden_scene_grounds(scene, grounds, count));
  grounds[1] = grounds[0];
  FAILS(trodden_scene_play(scene, grounds, 2, NULL), INVALID, "twice");
  OK(trodden_ground_move(grounds[0], AT(50, 0, 0)));
  OK(trodden_scene_play(scene, grounds, 1, AT(50, 0, 0)));
  trodden_scene_free(scene);
  OK(trodden_ground_tick(grounds[0], NULL));
  NEAR(probe(grounds[0], 51, 1).position.y, 2 + 0.25 - 0.1, 0.002);
  trodden_ground_free(grounds[0]);
}

// The C# tests sample a whole texture, with the shader.
static void gives_tiles(void) {
  enum { SIDE = TRODDEN_TILE_SIDE, TEXELS = SIDE * SIDE };
  TroddenGround *ground = level(TRODDEN_SOIL_SNOW);
  TroddenWindow *window;
  TroddenPlace place;
  TroddenTexel texels[TEXELS];
  TroddenUpdate update = {.struct_size = sizeof update};
  FAILS(trodden_window_new(1000, &window), INVALID, "power of two");
  OK(trodden_window_new(256, &window));
  // In the middle of tile (-1, 1), which a window of 8 tiles has at (7, 1).
  press(ground, disc(-0.32, 0.96));
  FAILS(trodden_window_update(window, ground, AT(0, 0, 0), &place, 1, texels, 99, &update), INVALID, "texels is 99");
  OK(trodden_window_update(window, ground, AT(0, 0, 0), &place, 1, texels, TEXELS, &update));
  CHECK(update.tile_count == 1 && place.x == 7 * SIDE && place.y == SIDE && update.scale == 50);
  NEAR(texels[16 * SIDE + 16].offset / 16384.0, -0.1, 0.002);
  CHECK(texels[16 * SIDE + 16].trail == 255 && texels[0].offset == 0);
  OK(trodden_window_update(window, ground, AT(0, 0, 0), &place, 1, texels, TEXELS, &update));
  CHECK(update.tile_count == 0);
  trodden_window_free(window);
  trodden_ground_free(ground);
}

// 400 prints are more than a tenth of a mebibyte holds, even compressed.
static void pages_to_disk(void) {
  TroddenGround *tight = budgeted(TRODDEN_SOIL_SNOW, 0.1), *roomy = level(TRODDEN_SOIL_SNOW);
  for (int i = 0; i < 400; i++) {
    TroddenContact print = disc((i % 20 - 9.5) * 0.64, (i / 20 - 9.5) * 0.64);
    press(tight, print), press(roomy, print);
  }
  TroddenWindow *window;
  TroddenPlace place;
  TroddenTexel texels[1024];
  TroddenUpdate update = {.struct_size = sizeof update};
  OK(trodden_window_new(1024, &window));
  // No update waits for the disk, and each tile comes once.
  for (long tiles = 0, updates = 0; tiles < 400; tiles += update.tile_count) {
    OK(trodden_window_update(window, tight, AT(0, 0, 0), &place, 1, texels, 1024, &update));
    CHECK(++updates < 100000 && (update.tile_count == 0 || texels[16 * 32 + 16].offset < -1500));
  }
  CHECK(hash(tight) == hash(roomy));
  trodden_window_free(window);
  trodden_ground_free(tight), trodden_ground_free(roomy);
}

static void refuses_mistakes(void) {
  TroddenGround *ground = level(TRODDEN_SOIL_SNOW);
  TroddenContact two[] = {disc(0, 0), disc(1, 0)};
  TroddenProbe blank = {0};
  FAILS(trodden_ground_tick(NULL, NULL), INVALID, "ground is NULL");
  FAILS(trodden_ground_save(ground, NULL), INVALID, "save is NULL");
  FAILS(trodden_ground_hash(ground, NULL), INVALID, "hash is NULL");
  FAILS(trodden_scene_load(NULL, NULL, &(TroddenScene *){0}), INVALID, "path is NULL");
  FAILS(trodden_ground_press(ground, NULL, 1), INVALID, "contacts is NULL");
  FAILS(trodden_ground_press(ground, two, SIZE_MAX), INVALID, "the length of contacts");
  FAILS(trodden_ground_probe(ground, AT(0, 0, 0), &blank), INVALID, "struct_size of probe is 0");
  FAILS(trodden_contact_init(two, sizeof two), INVALID, "struct_size of contact");
  blank.struct_size = sizeof blank;
  FAILS(trodden_ground_probe(ground, AT(NAN, 0, 0), &blank), INVALID, "point is [NaN");
  FAILS(trodden_ground_raycast(ground, AT(0, 1, 0), AT(0, 0, 0), 1, &blank), INVALID, "direction");
#define REFUSED(change, words) \
  two[1] = disc(99, 0), two[1].change; \
  FAILS(trodden_ground_press(ground, two, 2), INVALID, words)
  REFUSED(struct_size = 8, "contacts[1]");
  REFUSED(shape = 77, "shape is 77");
  REFUSED(mass = -1, "mass is -1");
  REFUSED(width = NAN, "size is NaN");
  REFUSED(forward.z = 0, "forward");
  OK(trodden_ground_tick(ground, NULL));
  CHECK(probe(ground, 0, 0).offset == 0);
  trodden_ground_free(ground);
  trodden_ground_free(NULL);
  CHECK(trodden_bytes_data(NULL) == NULL && trodden_bytes_length(NULL) == 0);
}

int main(void) {
  builds_a_terrain();
  presses_and_asks();
  grips();
  shares_and_saves();
  loads_from_memory();
  gives_tiles();
  pages_to_disk();
  refuses_mistakes();
  printf("The interface of Trodden %s works.\n", trodden_version());
}
