// Trodden: ground for games that takes tracks and keeps them. docs/c.md is the guide.
// cbindgen writes this file from platforms/c/src: run `scripts/test-platforms header` after a change there.
//
// Units    Metres, seconds, kilograms, pascals and degrees.
// Axes     Right-handed: x is right, y is up, and -z is forward. Points and vectors are in the world.
//          A left-handed engine negates z on the way in and out, and x and y of rotations and moments.
// Errors   A call that can fail returns a TroddenStatus, and trodden_last_error() says why. A pointer may be
//          NULL only where that is said, or for an array of length 0. A handle that a failed call was to make is NULL.
// Structs  One that starts with struct_size may grow in later releases. Prepare those that you pass in with their
//          _init function. In those that a call fills, set struct_size to sizeof the struct.
// Memory   Nothing that you pass is kept after the call. Each handle is yours to _free, once, in any order.
//          Strings are UTF-8 and end in 0.
// Threads  Any thread may use any handle. Calls that take it as const run side by side, and others wait their turn.
//          Only _free must not overlap another call on its handle. The library starts threads, so do not unload it.

#ifndef TRODDEN_H
#define TRODDEN_H

#include <stddef.h>
#include <stdint.h>

// Texels along the side of a tile.
#define TRODDEN_TILE_SIDE 32

// How a call went. Later releases may add errors.
enum TroddenStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It went well.
  TRODDEN_STATUS_OK = 0,
  // A pointer is NULL, a length is wrong, or a value is out of its range.
  TRODDEN_STATUS_INVALID = 1,
  // A scene, a file that it names or the file that tracks are paged to is wrong, or cannot be used.
  TRODDEN_STATUS_FILE = 2,
  // Bytes do not hold a save or a tick: they are damaged, or from a newer release.
  TRODDEN_STATUS_UNREADABLE = 3,
  // A save belongs to other ground, or a tick is not the next.
  TRODDEN_STATUS_MISMATCH = 4,
  // A bug in Trodden. Handles that the call was changing can only be freed from now on.
  TRODDEN_STATUS_BUG = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum TroddenStatus TroddenStatus;
#else
typedef int32_t TroddenStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a contact does. All but a press take no notice of its load.
enum TroddenAction
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Sinks in, and packs the soil or raises it into a rim.
  TRODDEN_ACTION_PRESS = 0,
  // Takes soil away, down to its depth.
  TRODDEN_ACTION_SCOOP = 1,
  // Pours on its volume of the soil that lies there.
  TRODDEN_ACTION_HEAP = 2,
  // Makes a crater, and throws the soil around it.
  TRODDEN_ACTION_BLAST = 3,
  // Takes snow away, down to its depth.
  TRODDEN_ACTION_MELT = 4,
  // Cuts at its depth, and pushes the soil along its sweep.
  TRODDEN_ACTION_PLOUGH = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum TroddenAction TroddenAction;
#else
typedef uint32_t TroddenAction;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The underside of a contact, with its default width and length.
enum TroddenShape
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Flat and round: 0.3 x 0.3.
  TRODDEN_SHAPE_DISC = 0,
  // Flat and rectangular: 0.3 x 0.3.
  TRODDEN_SHAPE_BOX = 1,
  // A ball: 0.3 x 0.3.
  TRODDEN_SHAPE_SPHERE = 2,
  // A lying rod with round ends: 0.2 x 0.6.
  TRODDEN_SHAPE_CAPSULE = 3,
  // 0.125 x 0.32.
  TRODDEN_SHAPE_LEFT_BOOT = 4,
  // 0.125 x 0.32.
  TRODDEN_SHAPE_RIGHT_BOOT = 5,
  // 0.09 x 0.1.
  TRODDEN_SHAPE_PAW = 6,
  // 0.13 x 0.14.
  TRODDEN_SHAPE_HOOF = 7,
  // An upright tyre, whose length is its diameter: 0.25 x 0.7.
  TRODDEN_SHAPE_WHEEL = 8,
  // A brush that digs for as long as it is held, and raises no rim: 0.5 x 0.5.
  TRODDEN_SHAPE_SOFT = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum TroddenShape TroddenShape;
#else
typedef uint32_t TroddenShape;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the ground is made of. docs/physics.md describes each.
enum TroddenSoil
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // No soil: it takes no tracks.
  TRODDEN_SOIL_HARD = 0,
  // In a probe, one that a scene has defined under a name of its own.
  TRODDEN_SOIL_OTHER = 1,
  TRODDEN_SOIL_SNOW = 2,
  TRODDEN_SOIL_POWDER = 3,
  TRODDEN_SOIL_PACKED_SNOW = 4,
  TRODDEN_SOIL_SLUSH = 5,
  TRODDEN_SOIL_SAND = 6,
  TRODDEN_SOIL_DRY_SAND = 7,
  TRODDEN_SOIL_WET_SAND = 8,
  TRODDEN_SOIL_DIRT = 9,
  TRODDEN_SOIL_MUD = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum TroddenSoil TroddenSoil;
#else
typedef uint32_t TroddenSoil;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The shape of a hull.
enum TroddenSolid
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A tyre of a radius and a width, whose axle is x.
  TRODDEN_SOLID_WHEEL = 0,
  // A capsule of a radius along z, with its length between the centres of its ends. With none it is a ball.
  TRODDEN_SOLID_CAPSULE = 1,
  // A box of a width, a height and a length. One that lies on a face four times as long as wide is a ski.
  TRODDEN_SOLID_BOX = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum TroddenSolid TroddenSolid;
#else
typedef uint32_t TroddenSolid;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Bytes that the library has made, such as a save or a tick.
typedef struct TroddenBytes TroddenBytes;

// Files in memory, for a scene among a game's packed assets.
typedef struct TroddenFiles TroddenFiles;

// A terrain or a mesh, with every track that was ever made in it.
typedef struct TroddenGround TroddenGround;

// A scene file with all that it names, and how far its script has played. docs/scene.md has its keys.
typedef struct TroddenScene TroddenScene;

// One hull on the ground, from step to step: what it bears, and how far it has sheared the soil. See docs/physics.md.
typedef struct TroddenTraction TroddenTraction;

// Keeps a square texture of yours up to date with a terrain's tracks around an eye. The texture wraps around, so
// only tiles that change or come into range are uploaded.
typedef struct TroddenWindow TroddenWindow;

// A point or a vector. It will not grow.
typedef struct TroddenVec3 {
  double x;
  double y;
  double z;
} TroddenVec3;

// Something that touches the ground during one tick. What has no other default is 0.
typedef struct TroddenContact {
  uint32_t struct_size;
  // A TroddenShape.
  uint32_t shape;
  // A TroddenAction.
  uint32_t action;
  // Whether `depth` counts.
  uint32_t has_depth;
  // A point over or under its middle, at the end of the tick. Its height does not decide how deep it sinks.
  struct TroddenVec3 position;
  // Where it points, at any length. By default -z.
  struct TroddenVec3 forward;
  // How far it has moved during the tick, of which the last 40 metres count. It presses all the way.
  struct TroddenVec3 sweep;
  // How far a wheel has rolled so far, which places its tread.
  double rolled;
  // Its full width: 0.001 to 40, or 0 for that of its shape.
  float width;
  // The same for its length.
  float length;
  // The load on it. With no mass, pressure or depth it presses as a walker does.
  float mass;
  // The load, in place of a mass: up to 10^9.
  float pressure;
  // How far below the undisturbed surface it reaches: -2 to 100. With a load too, the shallower wins.
  float depth;
  // How far it has turned during the tick, clockwise seen from above: -180 to 180.
  float turn;
  // How far a wheel's rim has slid backwards during the tick, by which it digs: -40 to 40.
  float spin;
  // The cubic metres that a heap pours.
  float volume;
  // Metres a second that a soft brush digs in its middle: 0 to 20, by default 1.
  float strength;
  // From a soft brush's flat bottom (0) to a spike (8). By default 1.
  float falloff;
} TroddenContact;

// What a ground is, and how far it has got.
typedef struct TroddenInfo {
  uint32_t struct_size;
  // How many ticks make a second.
  uint32_t tick_rate;
  // How many it has run.
  uint64_t ticks;
  // The side of a cell of its tracks.
  double cell_size;
  // Where its origin is, which is a terrain's middle.
  struct TroddenVec3 position;
  // Its extent along its own x.
  double width;
  // Its extent along its own z.
  double length;
  // 1 for a terrain, and 0 for a mesh.
  uint32_t is_terrain;
  // 1 once all soil has stopped slumping.
  uint32_t is_settled;
} TroddenInfo;

// The surface at a point, tracks included.
typedef struct TroddenProbe {
  uint32_t struct_size;
  // 1 if there is ground. Otherwise all is 0.
  uint32_t is_found;
  struct TroddenVec3 position;
  struct TroddenVec3 normal;
  // The topmost TroddenSoil.
  uint32_t soil;
  // How deep that is, before any track.
  float soil_depth;
  // How far tracks have raised the surface: negative in a print.
  float offset;
  // How packed the soil is, from 0 to 1.
  float packing;
  // How trodden it looks, from 0 to 1.
  float trail;
  // How deep rainwater stands on it.
  float water;
  // How wet it is, from 0 to 1.
  float wetness;
  // Always 0.
  uint32_t reserved;
} TroddenProbe;

// How the ground bears a character, for a controller that moves it by velocities of its own.
typedef struct TroddenFoothold {
  uint32_t struct_size;
  // 1 if there is ground. Otherwise all is 0.
  uint32_t is_found;
  // How far its soles are above where they would rest, or below if negative.
  float gap;
  // How far below the undisturbed surface they rest.
  float sinkage;
  // The share of its speed on hard ground that the same effort gives.
  float pace;
} TroddenFoothold;

// The size of a terrain and of its maps. It is centred on the origin. A map's first row lies at -z and its first
// column at -x, and its corner samples lie on the terrain's corners.
typedef struct TroddenTerrain {
  uint32_t struct_size;
  // Ticks a second: 10 to 1,000, by default 60.
  uint32_t tick_rate;
  // Its extent along x: 0.01 to 4,000,000, by default 256.
  double width;
  // The same along z.
  double length;
  // The side of a cell of its tracks: 0.005 to 0.25, by default 0.02.
  double cell_size;
  // Past this many mebibytes, tracks are compressed and then paged to disk. By default 256.
  double memory_budget_mb;
  // Of the heights: up to 32,769. By default 0, with 0 rows, for level ground at y = 0.
  uint32_t columns;
  uint32_t rows;
  // Of the paint: up to 32,769. By default 0, with 0 rows, for the first layer everywhere.
  uint32_t paint_columns;
  uint32_t paint_rows;
  // Whether the heights are those of the soil's surface, as a game draws it. By default the soil lies on top.
  uint32_t heights_include_soil;
  // Leave it 0.
  uint32_t reserved;
} TroddenTerrain;

// One of the up to 32 layers that a terrain is painted with. They may have up to 8 different soils.
typedef struct TroddenLayer {
  uint32_t struct_size;
  // A TroddenSoil. By default snow.
  uint32_t soil;
  // How deep it lies: 0 to 2, by default 0.25.
  float depth;
} TroddenLayer;

// A rotation, as a unit quaternion. It will not grow.
typedef struct TroddenQuat {
  float x;
  float y;
  float z;
  float w;
} TroddenQuat;

// A part of a body as the soil feels it. Sizes are 0.001 to 40. What has no other default is 0.
typedef struct TroddenHull {
  uint32_t struct_size;
  // A TroddenSolid.
  uint32_t solid;
  // Where its middle is.
  struct TroddenVec3 position;
  // How it is turned. By default not at all.
  struct TroddenQuat rotation;
  float radius;
  float width;
  float height;
  float length;
  // The coefficient at which it slides, unless the soil shears first: 0 to 100. By default -1, which stands for
  // 0.9 on a wheel and 0.5 on the others.
  float friction;
  // Whether it is a wheel that rolls freely, though its body does not turn with it.
  uint32_t rolls_freely;
  // Whether it is a tracked vehicle's belt.
  uint32_t is_belt;
  // The speed at which that would drive it forwards.
  float belt_speed;
} TroddenHull;

// The rigid body that a hull is a part of. What has no other default is 0.
typedef struct TroddenBody {
  uint32_t struct_size;
  // How many of its hulls are at the ground. By default 1.
  uint32_t hulls;
  // That of its centre of mass.
  struct TroddenVec3 velocity;
  // In radians a second. A wheel that rolls along -z turns about -x.
  struct TroddenVec3 angular_velocity;
  // From its centre of mass to the hull's middle.
  struct TroddenVec3 lever;
  // How its principal axes are turned in the world. By default not at all.
  struct TroddenQuat inertia_rotation;
  // Its moment of inertia about the first of those, in kg m^2, or 0 if it cannot turn about it.
  float inertia_x;
  float inertia_y;
  float inertia_z;
  // It must be set.
  float mass;
} TroddenBody;

// What the soil does to a hull, in newtons and newton metres.
typedef struct TroddenForces {
  uint32_t struct_size;
  // Always 0.
  uint32_t reserved;
  // All of it.
  struct TroddenVec3 force;
  // Its moment about the body's centre of mass.
  struct TroddenVec3 moment;
  // The part of the force along the ground's normal.
  float support;
  // The part that drives it forwards: its thrust, less the soil's resistance.
  float pull;
  // The part to its right.
  float side;
  // What it takes to keep a wheel turning forwards.
  float torque;
} TroddenForces;

// What falls on the ground, blows over it and dries it: see docs/weather.md. Rates are 0 (the default) to 10 metres
// a second. Headings start at the ground's -z, and turn clockwise seen from above.
typedef struct TroddenWeather {
  uint32_t struct_size;
  // How fast tracks refill, while the snow gets no deeper.
  float snowfall;
  // The wind's speed: 0 to 100.
  float wind;
  // Where it blows to.
  float wind_heading;
  // How fast snow deepens.
  float accumulation;
  // How fast snow thins.
  float thaw;
  // Where the sun that thaws it stands. By default 180.
  float sun_heading;
  // How fast water rises in hollows.
  float rain;
  // How fast it falls.
  float drying;
} TroddenWeather;

// The column and the row of the texture at which a tile starts. It will not grow.
typedef struct TroddenPlace {
  uint32_t x;
  uint32_t y;
} TroddenPlace;

// One cell of tracks. It will not grow. Upload it as linear RGBA8, which platforms/unity has HLSL for.
typedef struct TroddenTexel {
  // How far tracks have raised the surface, in 1 / 16384 metres: negative in a print.
  int16_t offset;
  // How packed the soil is, from 0 to 255.
  uint8_t packing;
  // How trodden it looks, from 0 to 255.
  uint8_t trail;
} TroddenTexel;

// What an update has found. The x and z of a point lie at the column x * scale + offset_x and the row
// z * scale + offset_z, both modulo the texture's side. The middle of a texel is at a half.
typedef struct TroddenUpdate {
  uint32_t struct_size;
  // How many tiles there are to upload.
  uint32_t tile_count;
  double scale;
  double offset_x;
  double offset_z;
  // How far from the eye the texture holds tracks, along x and along z.
  double reach;
} TroddenUpdate;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The first of them, which lasts until they are freed. NULL for NULL.
const uint8_t *trodden_bytes_data(const struct TroddenBytes *bytes);

// How many there are. 0 for NULL.
size_t trodden_bytes_length(const struct TroddenBytes *bytes);

// Frees them. NULL is allowed, as in every _free.
void trodden_bytes_free(struct TroddenBytes *bytes);

// Gives it its defaults. `size` is sizeof *contact.
TroddenStatus trodden_contact_init(struct TroddenContact *contact, size_t size);

// Queues contacts for the next tick: up to 1,048,576 in all. Press each again for as long as it stays.
// Those beside the ground are left out. If one is invalid, none is queued.
TroddenStatus trodden_ground_press(struct TroddenGround *ground, const struct TroddenContact *contacts, size_t count);

// Queues a whole footstep: the print, the scuffs of heel and toe, and in deep soil the trench that the leg has cut
// since this foot's `last` print, which may be NULL.
TroddenStatus trodden_ground_step(struct TroddenGround *ground,
                                  const struct TroddenContact *foot,
                                  const struct TroddenVec3 *last);

// Queues the removal of all tracks.
TroddenStatus trodden_ground_reset(struct TroddenGround *ground);

// Frees a ground.
void trodden_ground_free(struct TroddenGround *ground);

// Describes a ground.
TroddenStatus trodden_ground_info(const struct TroddenGround *ground, struct TroddenInfo *info);

// Moves a ground by a vector, with its tracks. Saves, ticks and hashes do not depend on where it is.
TroddenStatus trodden_ground_move(struct TroddenGround *ground, const struct TroddenVec3 *by);

// A hash of all its tracks, which is the same for peers that agree. This reads every tile.
TroddenStatus trodden_ground_hash(struct TroddenGround *ground, uint64_t *hash);

// A hash of its shape and its soils, without tracks. Peers need the same.
TroddenStatus trodden_ground_fingerprint(const struct TroddenGround *ground, uint64_t *fingerprint);

// Saves its tracks, its weather and its clock.
TroddenStatus trodden_ground_save(struct TroddenGround *ground, struct TroddenBytes **save);

// Goes on exactly where a save of the same ground stopped. After an error nothing has changed.
TroddenStatus trodden_ground_load(struct TroddenGround *ground, const uint8_t *save, size_t length);

// As trodden_ground_load, for a level that has changed since the save. Only the size of a cell must be the same.
TroddenStatus trodden_ground_load_anyway(struct TroddenGround *ground, const uint8_t *save, size_t length);

// The surface that a point lies over or under.
TroddenStatus trodden_ground_probe(const struct TroddenGround *ground,
                                   const struct TroddenVec3 *point,
                                   struct TroddenProbe *probe);

// Where a ray first enters the ground. `direction` may have any length, and `max_distance` may be infinite.
TroddenStatus trodden_ground_raycast(const struct TroddenGround *ground,
                                     const struct TroddenVec3 *origin,
                                     const struct TroddenVec3 *direction,
                                     double max_distance,
                                     struct TroddenProbe *hit);

// How the ground bears a character of that mass, whose soles are at a point and who goes along `way`.
TroddenStatus trodden_ground_foothold(const struct TroddenGround *ground,
                                      const struct TroddenVec3 *soles,
                                      const struct TroddenVec3 *way,
                                      float mass,
                                      struct TroddenFoothold *foothold);

// The heights of a terrain's surface, with soil and tracks, for a mesh or a collider. They go row after row from the
// x and z of `first` to those of `last`, in 2 to 4,097 columns and rows.
TroddenStatus trodden_ground_heights(const struct TroddenGround *ground,
                                     const struct TroddenVec3 *first,
                                     const struct TroddenVec3 *last,
                                     uint32_t columns,
                                     uint32_t rows,
                                     float *heights,
                                     size_t count);

// Makes an empty set of files.
TroddenStatus trodden_files_new(struct TroddenFiles **files);

// Copies a file in, under a path with no "." or "..", such as "level/hill.png". It replaces one of that path.
TroddenStatus trodden_files_add(struct TroddenFiles *files, const char *path, const uint8_t *bytes, size_t length);

// Frees a set of files.
void trodden_files_free(struct TroddenFiles *files);

// Loads a scene from among `files`, or from the disk if that is NULL. It decodes no textures.
TroddenStatus trodden_scene_load(const char *path, const struct TroddenFiles *files, struct TroddenScene **scene);

// Frees a scene. Its grounds go on without it.
void trodden_scene_free(struct TroddenScene *scene);

// What looks wrong with it, as UTF-8 with a line for each warning and no 0 at the end. Show this to its author.
TroddenStatus trodden_scene_warnings(const struct TroddenScene *scene, struct TroddenBytes **warnings);

// How many grounds it has: its terrain if there is one, and then each mesh.
TroddenStatus trodden_scene_ground_count(const struct TroddenScene *scene, size_t *count);

// Makes all of its grounds, in their places and under its weather, and starts its script anew. Free each.
TroddenStatus trodden_scene_grounds(struct TroddenScene *scene, struct TroddenGround **grounds, size_t count);

// Queues the next tick of its stamps, tracks and forecast. Tick each ground afterwards.
// `moved` is how far you have moved the grounds from where the scene has them, or NULL.
TroddenStatus trodden_scene_play(struct TroddenScene *scene,
                                 struct TroddenGround *const *grounds,
                                 size_t count,
                                 const struct TroddenVec3 *moved);

// Why this thread's last failed call failed. It is never NULL, and lasts until the thread's next failure.
const char *trodden_last_error(void);

// The library's release, such as "0.1.0".
const char *trodden_version(void);

// Gives it its defaults. `size` is sizeof *terrain.
TroddenStatus trodden_terrain_init(struct TroddenTerrain *terrain, size_t size);

// Gives it its defaults. `size` is sizeof *layer.
TroddenStatus trodden_layer_init(struct TroddenLayer *layer, size_t size);

// Builds a terrain. `heights` go row after row. `paint` has, for each of its samples row
// after row, a weight from 0 to 1 for each layer.
TroddenStatus trodden_ground_new(const struct TroddenTerrain *terrain,
                                 const struct TroddenLayer *layers,
                                 size_t layer_count,
                                 const float *heights,
                                 size_t height_count,
                                 const float *paint,
                                 size_t paint_count,
                                 struct TroddenGround **ground);

// Runs what is queued. Call it tick_rate times a second. Unless `tick` is NULL, it gets what peers must apply.
TroddenStatus trodden_ground_tick(struct TroddenGround *ground, struct TroddenBytes **tick);

// On a client: runs a tick of the server's, which must be the next. After an error nothing has changed.
TroddenStatus trodden_ground_apply(struct TroddenGround *ground, const uint8_t *tick, size_t length);

// On a client, tick_rate times a second: takes what is queued, to send to the server. Windows show it at once, and
// for up to a second. Queries wait for the server's tick.
TroddenStatus trodden_ground_take_input(struct TroddenGround *ground, struct TroddenBytes **input);

// On a server: queues a client's contacts, and not its resets or its weather.
TroddenStatus trodden_ground_queue_input(struct TroddenGround *ground, const uint8_t *input, size_t length);

// Gives it its defaults. `size` is sizeof *hull.
TroddenStatus trodden_hull_init(struct TroddenHull *hull, size_t size);

// Gives it its defaults. `size` is sizeof *body.
TroddenStatus trodden_body_init(struct TroddenBody *body, size_t size);

// Makes the traction of one hull.
TroddenStatus trodden_traction_new(struct TroddenTraction **traction);

// Frees a traction.
void trodden_traction_free(struct TroddenTraction *traction);

// Reads the ground under the hull, once in each step of your physics. Unless `gap` is NULL, it gets how far the hull
// is above where it would rest: negative below that, and infinite off the ground.
TroddenStatus trodden_traction_sense(struct TroddenTraction *traction,
                                     const struct TroddenGround *ground,
                                     const struct TroddenHull *hull,
                                     float *gap);

// The forces on a rigid body for the next 0.00001 to 0.1 seconds, in each substep. Hard ground gives none: it is for
// your engine's own collider.
TroddenStatus trodden_traction_step(struct TroddenTraction *traction,
                                    const struct TroddenBody *body,
                                    float seconds,
                                    struct TroddenForces *forces);

// As trodden_traction_step, for the wheel of a ray-cast vehicle: you keep it where it rests, by its gap, while your
// suspension puts `load` newtons on it. It grips on hard ground too.
TroddenStatus trodden_traction_carry(struct TroddenTraction *traction,
                                     const struct TroddenBody *body,
                                     float load,
                                     float seconds,
                                     struct TroddenForces *forces);

// Queues the hull's track in the ground that it last sensed, once before each tick.
TroddenStatus trodden_traction_press(struct TroddenTraction *traction, struct TroddenGround *ground);

// Makes it calm. `size` is sizeof *weather.
TroddenStatus trodden_weather_init(struct TroddenWeather *weather, size_t size);

// Queues a change of weather, which lasts until the next.
TroddenStatus trodden_ground_set_weather(struct TroddenGround *ground, const struct TroddenWeather *weather);

// The weather of the last tick.
TroddenStatus trodden_ground_weather(const struct TroddenGround *ground, struct TroddenWeather *weather);

// Makes a window for a texture that is all 0 so far, and whose side is a power of two from 128 to 8,192.
TroddenStatus trodden_window_new(uint32_t side, struct TroddenWindow **window);

// Frees a window.
void trodden_window_free(struct TroddenWindow *window);

// Once a frame: moves the window to the eye, and gives up to `place_count` tiles to upload. The nearest come first
// and those that only weather has changed last, and the rest wait for the next call. Each tile gets a place and 32
// rows of 32 texels, so `texel_count` is 1,024 times `place_count`.
TroddenStatus trodden_window_update(struct TroddenWindow *window,
                                    struct TroddenGround *ground,
                                    const struct TroddenVec3 *eye,
                                    struct TroddenPlace *places,
                                    size_t place_count,
                                    struct TroddenTexel *texels,
                                    size_t texel_count,
                                    struct TroddenUpdate *update);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TRODDEN_H */
