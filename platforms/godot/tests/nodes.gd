extends "suite.gd"
## What the nodes do without a display.

const SAND := "terrain.size = [20, 20]\nlayer = [{ name = 'sand', soil = 'sand', depth = 0.3 }]"
## Of the snow that a ground without a scene has.
const SNOW := 0.25


func test_queries_follow_the_node() -> void:
	var ground := add_ground()
	ground.position = Vector3(200, 3, 0)
	var hit := ground.probe(Vector3(210, 0, 0))
	expect(hit.position.is_equal_approx(Vector3(210, 3 + SNOW, 0)), "it has moved")
	expect(hit.soil == &"snow" and hit.layer == &"snow" and hit.maker == -1, "it is fresh snow")
	hit = ground.raycast(Vector3(200, 4 + SNOW, 0), Vector3(202, 2 + SNOW, 0))
	expect_near(hit.position.x, 201, 0.001)
	expect(ground.raycast(Vector3(200, 9, 0), Vector3(200, 4, 0)) == null, "a ray ends")
	expect(is_nan(ground.get_height(Vector3.ZERO)), "there is no height beside it")
	for point: Vector3 in [Vector3.INF, Vector3(NAN, NAN, NAN)]:
		expect(ground.probe(point) == null, "nothing is nowhere")
		expect(ground.raycast(point, Vector3.ZERO) == null, "no ray starts nowhere")
		expect(ground.blast(point, 1, 0.1) == ERR_DOES_NOT_EXIST, "nothing is blasted nowhere")


func test_a_deformer_lands_once_and_sweeps_but_not_when_teleported() -> void:
	var ground := add_ground()
	var disc := TroddenDeformer.new()
	var landings: Array[Vector3] = []
	# The handler asks the ground, as a game's would.
	disc.landed.connect(
		func(hit: TroddenHit, _speed: float) -> void:
			landings.append(ground.probe(hit.position).position)
	)
	disc.maker = 7
	disc.position.y = 1
	root.add_child(disc)
	await physics_steps(3)
	expect(ground.probe(Vector3.ZERO).offset == 0, "nothing presses from the air")
	disc.position.y = SNOW
	await physics_steps(3)
	for step in 5:
		disc.position.x += 0.4
		await physics_frame
	await physics_steps(2)
	expect(landings.size() == 1, "it has landed once")
	var between := ground.probe(Vector3(1, 0, 0))
	expect_near(between.offset, -disc.sink, 0.005)
	expect(between.maker == 7, "the rut names its maker")
	disc.position.x += 0.45
	disc.width = 0.1
	disc.teleported()
	await physics_steps(3)
	expect(ground.probe(Vector3(2.28, 0, 0)).offset > -0.01, "it has jumped")
	expect_near(ground.probe(disc.position).offset, -disc.sink, 0.01)
	disc.width = -1
	await physics_steps(3)
	expect_complaint("is skipped while")


func test_a_scoop_says_what_it_took() -> void:
	var ground := add_ground(write_scene(SAND))
	var volumes: Array[float] = []
	ground.scooped.connect(
		func(at: Vector3, volume: float) -> void:
			volumes.append(volume)
			ground.heap(at + Vector3(3, 0, 0), volume)
	)
	expect(ground.scoop(Vector3.ZERO, 1, 0.1) == OK, "it scoops")
	await physics_steps(4)
	expect(volumes.size() == 1, "there was one scoop")
	expect_near(volumes[0], PI * 0.5 * 0.5 * 0.1, 0.004)
	expect(ground.probe(Vector3(3, 0, 0)).offset > 0.1, "it is heaped up again")


func test_tracks_are_saved_and_loaded() -> void:
	var ground := add_ground()
	ground.melt(Vector3.ZERO, 1, 0.1)
	ground.step(1)
	var before := ground.get_hashes()
	expect(ground.save_tracks("user://test.tracks") == OK, "it saves")
	ground.clear_tracks()
	ground.step(1)
	expect(ground.probe(Vector3.ZERO).offset == 0, "it is clear")
	expect(ground.load_tracks("user://test.tracks") == OK, "it loads")
	expect(ground.get_hashes() == before, "the tracks are back")
	expect(ground.load_tracks("user://none.tracks") == ERR_FILE_CANT_READ, "no save, no load")
	expect_complaint("none.tracks")
	expect_near(ground.probe(Vector3.ZERO).offset, -0.1, 0.01)


func test_weather_refills_tracks_at_its_rate() -> void:
	var ground := add_ground()
	ground.melt(Vector3.ZERO, 1, 0.1)
	ground.step(1)
	var before := ground.probe(Vector3.ZERO).offset
	ground.weather = TroddenWeather.new()
	ground.weather.snowfall = 0.05
	await physics_steps(60)
	ground.weather = null
	await physics_steps(30)
	expect_near(ground.probe(Vector3.ZERO).offset - before, 0.05, 0.003)


func test_the_collider_is_the_hard_ground_without_its_holes() -> void:
	# It rises by 0.1 along x and by 0.2 along z, in cells of 8 by 4 m. The hole is around x, z = 8, 4.
	var heights := Image.create_empty(9, 9, false, Image.FORMAT_L8)
	var holes := Image.create_empty(65, 33, false, Image.FORMAT_L8)
	for x in 9:
		for z in 9:
			heights.set_pixel(x, z, Color8(10 * (x + z), 10 * (x + z), 10 * (x + z)))
	holes.fill_rect(Rect2i(38, 18, 5, 5), Color.WHITE)
	heights.save_png("user://heights.png")
	holes.save_png("user://holes.png")
	var text := "heightmap = 'heights.png'\nsize = [64, 32]\nheight_range = [0, 20.4]"
	var ground := add_ground(write_scene("[terrain]\nholes = 'holes.png'\n" + text))
	expect_complaint("user://heights.png: 8-bit")
	for at: Vector2 in [Vector2(-25.1, -11.3), Vector2(4.1, 4.3), Vector2(30.2, 13.1)]:
		expect_near(await _collider_height(at), 6.4 + 0.1 * at.x + 0.2 * at.y, 0.02)
	expect(is_nan(await _collider_height(Vector2(8.1, 4.2))), "a ray goes through the hole")
	expect(ground.probe(Vector3(8.1, 0, 4.2)) == null, "queries have the hole too")
	ground.use_collision = false
	expect(is_nan(await _collider_height(Vector2(1, 1))), "there is no collider")


func test_a_turned_mesh_has_a_collider_under_its_soil() -> void:
	var ground := add_ground("res://check/check.ground.toml")
	var hit := ground.probe(Vector3(6.1, 0, 0.2))
	var hard := await _collider_height(Vector2(6.1, 0.2))
	# The scene has 0.15 m of snow on 0.1 m of sand there.
	expect_near((hit.position.y - hard) * hit.normal.y, 0.25, 0.02)


func test_soil_bears_a_character_and_slows_it() -> void:
	var ground := add_ground(write_scene(SAND))
	var soles := Vector3(0, 1, 0)
	expect(not ground.bears(soles), "the air bears nobody")
	for step in 60:
		soles += ground.wade(soles, Vector3(0, -5, 0)) / 60
	expect(soles.y > 0.2 and soles.y < 0.3 and ground.bears(soles), "it stands in the sand")
	ground.scene = ""
	var pace := ground.wade(Vector3(0, 0.1, 0), Vector3.RIGHT).x
	expect(pace > 0.3 and pace < 0.9, "%f is slower than on hard ground" % pace)


func test_errors_name_their_cause() -> void:
	var ground := add_ground("res://none.ground.toml")
	expect_complaint("none.ground.toml: there is no such file")
	expect(ground.probe(Vector3.ZERO) == null, "there is no ground")
	expect(ground.save_tracks("user://test.tracks") == ERR_UNCONFIGURED, "nothing is saved")
	expect_complaint("no scene")
	ground.scene = write_scene("[terrain]\nsise = [1, 1]")
	expect_complaint("test.ground.toml:2")
	ground.scene = ""
	expect(ground.blast(Vector3.ZERO, -1, 0.1) == ERR_INVALID_PARAMETER, "a width is checked")
	expect_complaint("-1")
	expect(ground.step(-1) == ERR_INVALID_PARAMETER, "time does not run backwards")
	expect_complaint("expected 0 to 100000")
	ground.weather = TroddenWeather.new()
	ground.weather.rain = -1
	await physics_steps(3)
	expect_complaint("rain")


## NAN where there is none.
func _collider_height(at: Vector2) -> float:
	await physics_steps(2)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(at.x, 99, at.y), Vector3(at.x, -9, at.y))
	var found := root.world_3d.direct_space_state.intersect_ray(ray)
	var position: Vector3 = found.get("position", Vector3(NAN, NAN, NAN))
	return position.y
