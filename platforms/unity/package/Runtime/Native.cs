using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Trodden
{
    /// <summary>The functions of trodden.h. For IL2CPP there are no callbacks, and all that crosses is blittable.</summary>
    static class Native
    {
        const string Library = "trodden_c";

        [DllImport(Library)] public static extern IntPtr trodden_last_error();
        [DllImport(Library)] public static extern IntPtr trodden_bytes_data(Handle bytes);
        [DllImport(Library)] public static extern UIntPtr trodden_bytes_length(Handle bytes);
        [DllImport(Library)] public static extern void trodden_bytes_free(IntPtr bytes);

        [DllImport(Library)] public static extern Status trodden_terrain_init(out TerrainSettings terrain, UIntPtr size);
        [DllImport(Library)] public static extern Status trodden_layer_init(out Layer layer, UIntPtr size);
        [DllImport(Library)] public static extern Status trodden_contact_init(out Contact contact, UIntPtr size);
        [DllImport(Library)] public static extern Status trodden_weather_init(out Weather weather, UIntPtr size);
        [DllImport(Library)] public static extern Status trodden_hull_init(out Hull hull, UIntPtr size);
        [DllImport(Library)] public static extern Status trodden_body_init(out Body body, UIntPtr size);

        [DllImport(Library)] public static extern Status trodden_files_new(out IntPtr files);
        [DllImport(Library)] public static extern Status trodden_files_add(Handle files, byte[] path, byte[] bytes, UIntPtr length);
        [DllImport(Library)] public static extern void trodden_files_free(IntPtr files);
        [DllImport(Library)] public static extern Status trodden_scene_load(byte[] path, Handle files, out IntPtr scene);
        [DllImport(Library)] public static extern void trodden_scene_free(IntPtr scene);
        [DllImport(Library)] public static extern Status trodden_scene_warnings(Handle scene, out IntPtr warnings);
        [DllImport(Library)] public static extern Status trodden_scene_ground_count(Handle scene, out UIntPtr count);
        [DllImport(Library)] public static extern Status trodden_scene_grounds(Handle scene, [Out] IntPtr[] grounds, UIntPtr count);
        [DllImport(Library)] public static extern Status trodden_scene_play(Handle scene, IntPtr[] grounds, UIntPtr count, ref Vec3 moved);

        [DllImport(Library)]
        public static extern Status trodden_ground_new(ref TerrainSettings terrain, Layer[] layers, UIntPtr layerCount,
            float[] heights, UIntPtr heightCount, float[] paint, UIntPtr paintCount, out IntPtr ground);
        [DllImport(Library)] public static extern void trodden_ground_free(IntPtr ground);
        [DllImport(Library)] public static extern Status trodden_ground_info(Handle ground, ref Info info);
        [DllImport(Library)] public static extern Status trodden_ground_move(Handle ground, ref Vec3 by);
        [DllImport(Library)] public static extern Status trodden_ground_hash(Handle ground, out ulong hash);
        [DllImport(Library)] public static extern Status trodden_ground_fingerprint(Handle ground, out ulong fingerprint);
        [DllImport(Library)] public static extern Status trodden_ground_save(Handle ground, out IntPtr save);
        [DllImport(Library)] public static extern Status trodden_ground_load(Handle ground, byte[] save, UIntPtr length);
        [DllImport(Library)] public static extern Status trodden_ground_load_anyway(Handle ground, byte[] save, UIntPtr length);
        [DllImport(Library)] public static extern Status trodden_ground_press(Handle ground, ref Contact contacts, UIntPtr count);
        [DllImport(Library)] public static extern Status trodden_ground_press(Handle ground, Contact[] contacts, UIntPtr count);
        [DllImport(Library)] public static extern Status trodden_ground_step(Handle ground, ref Contact foot, ref Vec3 last);
        [DllImport(Library)] public static extern Status trodden_ground_step(Handle ground, ref Contact foot, IntPtr last);
        [DllImport(Library)] public static extern Status trodden_ground_reset(Handle ground);
        [DllImport(Library)] public static extern Status trodden_ground_set_weather(Handle ground, ref Weather weather);
        [DllImport(Library)] public static extern Status trodden_ground_weather(Handle ground, ref Weather weather);
        [DllImport(Library)] public static extern Status trodden_ground_tick(Handle ground, IntPtr tick);
        [DllImport(Library)] public static extern Status trodden_ground_tick(Handle ground, out IntPtr tick);
        [DllImport(Library)] public static extern Status trodden_ground_apply(Handle ground, byte[] tick, UIntPtr length);
        [DllImport(Library)] public static extern Status trodden_ground_take_input(Handle ground, out IntPtr input);
        [DllImport(Library)] public static extern Status trodden_ground_queue_input(Handle ground, byte[] input, UIntPtr length);
        [DllImport(Library)] public static extern Status trodden_ground_probe(Handle ground, ref Vec3 point, ref Probe probe);
        [DllImport(Library)]
        public static extern Status trodden_ground_raycast(Handle ground, ref Vec3 origin, ref Vec3 direction,
            double maxDistance, ref Probe hit);
        [DllImport(Library)]
        public static extern Status trodden_ground_foothold(Handle ground, ref Vec3 soles, ref Vec3 way, float mass,
            ref Foothold foothold);
        [DllImport(Library)]
        public static extern Status trodden_ground_heights(Handle ground, ref Vec3 first, ref Vec3 last, uint columns,
            uint rows, [Out] float[] heights, UIntPtr count);

        [DllImport(Library)] public static extern Status trodden_traction_new(out IntPtr traction);
        [DllImport(Library)] public static extern void trodden_traction_free(IntPtr traction);
        [DllImport(Library)] public static extern Status trodden_traction_sense(Handle traction, Handle ground, ref Hull hull, out float gap);
        [DllImport(Library)] public static extern Status trodden_traction_step(Handle traction, ref Body body, float seconds, ref Forces forces);
        [DllImport(Library)]
        public static extern Status trodden_traction_carry(Handle traction, ref Body body, float load, float seconds,
            ref Forces forces);
        [DllImport(Library)] public static extern Status trodden_traction_press(Handle traction, Handle ground);

        [DllImport(Library)] public static extern Status trodden_window_new(uint side, out IntPtr window);
        [DllImport(Library)] public static extern void trodden_window_free(IntPtr window);
        [DllImport(Library)]
        public static extern Status trodden_window_update(Handle window, Handle ground, ref Vec3 eye, [Out] Place[] places,
            UIntPtr placeCount, [Out] Texel[] texels, UIntPtr texelCount, ref Update update);

        public static void Check(this Status status)
        {
            if (status == Status.Ok) return;
            IntPtr message = trodden_last_error();
            int length = 0;
            while (Marshal.ReadByte(message, length) != 0) length++;
            throw new TroddenException(status, Encoding.UTF8.GetString(Copy(message, length)));
        }

        /// <summary>Copies and frees a TroddenBytes.</summary>
        public static byte[] Take(IntPtr bytes)
        {
            using (var handle = new Handle(bytes, trodden_bytes_free))
                return Copy(trodden_bytes_data(handle), checked((int)trodden_bytes_length(handle).ToUInt64()));
        }

        static byte[] Copy(IntPtr first, int length)
        {
            var bytes = new byte[length];
            Marshal.Copy(first, bytes, 0, length);
            return bytes;
        }

        public static byte[] Utf8(string path)
        {
            if (path == null) throw new ArgumentNullException(nameof(path));
            return Encoding.UTF8.GetBytes(path + "\0");
        }

        public static UIntPtr Count(Array array) =>
            (UIntPtr)(array ?? throw new ArgumentNullException(nameof(array))).Length;
    }

    static class Size<T> where T : struct
    {
        public static readonly uint Bytes = (uint)Marshal.SizeOf(typeof(T));
    }

    /// <summary>Frees a native object once no call is using it.</summary>
    sealed class Handle : SafeHandle
    {
        readonly Action<IntPtr> free;

        public Handle(IntPtr pointer, Action<IntPtr> free) : base(IntPtr.Zero, true)
        {
            this.free = free;
            SetHandle(pointer);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            free(handle);
            return true;
        }
    }
}
