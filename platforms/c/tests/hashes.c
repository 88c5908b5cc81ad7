// `hashes CHECK write|read FILE` plays the scene in the folder CHECK, and compares its hashes. Then it writes a save
// and the ticks after it to FILE, or goes on from those that another platform has written.
#include <inttypes.h>

#include "support.h"

// The save is made while contacts press, soil slumps and it rains.
enum { GROUNDS = 2, TICKS = 240, SAVED_AT = 35 };

static const char *in_folder(const char *folder, const char *name) {
  static char path[4096];
  CHECK(snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path);
  return path;
}

static void compare_and_free(const char *what, const char *check, TroddenGround **grounds) {
  FILE *file = fopen(in_folder(check, "hashes.txt"), "r");
  CHECK(file);
  for (int i = 0; i < GROUNDS; i++) {
    uint64_t hash, fingerprint, pinned[2];
    OK(trodden_ground_hash(grounds[i], &hash));
    OK(trodden_ground_fingerprint(grounds[i], &fingerprint));
    printf("%016" PRIx64 " %016" PRIx64 " %s\n", hash, fingerprint, what);
    CHECK(fscanf(file, "%" SCNx64 " %" SCNx64, &pinned[0], &pinned[1]) == 2);
    CHECK(hash == pinned[0] && fingerprint == pinned[1]);
    trodden_ground_free(grounds[i]);
  }
  fclose(file);
}

// Each entry of the file is a length of 32 bits, and as many bytes.
static void put(FILE *file, TroddenBytes *bytes) {
  uint32_t length = (uint32_t)trodden_bytes_length(bytes);
  CHECK(fwrite(&length, sizeof length, 1, file) == 1 && fwrite(trodden_bytes_data(bytes), length, 1, file) == 1);
  trodden_bytes_free(bytes);
}

static void take(FILE *file, TroddenGround *ground, TroddenStatus (*use)(TroddenGround *, const uint8_t *, size_t)) {
  uint32_t length;
  CHECK(fread(&length, sizeof length, 1, file) == 1);
  uint8_t *bytes = malloc(length);
  CHECK(bytes && fread(bytes, length, 1, file) == 1);
  OK(use(ground, bytes, length));
  free(bytes);
}

int main(int count, char **arguments) {
  CHECK(count == 4);
  const char *check = arguments[1];
  int writes = strcmp(arguments[2], "write") == 0;
  FILE *file = fopen(arguments[3], writes ? "wb" : "rb");
  CHECK(file);

  TroddenScene *scene;
  TroddenGround *grounds[GROUNDS];
  OK(trodden_scene_load(in_folder(check, "scene/check.ground.toml"), NULL, &scene));
  OK(trodden_scene_grounds(scene, grounds, GROUNDS));
  for (int tick = 0; tick < TICKS; tick++) {
    int keeps = writes && tick >= SAVED_AT;
    TroddenBytes *bytes;
    for (int i = 0; writes && tick == SAVED_AT && i < GROUNDS; i++) {
      OK(trodden_ground_save(grounds[i], &bytes));
      put(file, bytes);
    }
    OK(trodden_scene_play(scene, grounds, GROUNDS, NULL));
    for (int i = 0; i < GROUNDS; i++) {
      OK(trodden_ground_tick(grounds[i], keeps ? &bytes : NULL));
      if (keeps) put(file, bytes);
    }
  }
  compare_and_free("played", check, grounds);

  if (!writes) {
    OK(trodden_scene_grounds(scene, grounds, GROUNDS));
    for (int i = 0; i < GROUNDS; i++) take(file, grounds[i], trodden_ground_load);
    for (int i = 0; i < GROUNDS * (TICKS - SAVED_AT); i++) take(file, grounds[i % GROUNDS], trodden_ground_apply);
    compare_and_free("from a save and ticks", check, grounds);
  }
  trodden_scene_free(scene);
  CHECK(fclose(file) == 0);
}
